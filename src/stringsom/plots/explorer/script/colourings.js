// The ways to colour a map. Each gives every unit a colour, and may give one to every edge.

const RAMP_STEPS = 32;
const TINT = 0.45;

const isDark = () => document.documentElement.dataset.theme === "dark";
const themed = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const channels = (colour) => colour.match(/\w\w/g).map((pair) => parseInt(pair, 16));
const { categories } = model.colours;
/** Classes take the colours after those of the states. */
const category = (index) => categories[(index + stateIndices.size) % categories.length];
const stops = (name) => model.colours[document.documentElement.dataset.theme][name];

function mix(first, second, share) {
  const [from, to] = [channels(first), channels(second)];
  const mixed = from.map((value, index) => Math.round(value + share * (to[index] - value)));
  return `#${mixed.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}

function inkOn(colour) {
  const [red, green, blue] = channels(colour);
  return 0.299 * red + 0.587 * green + 0.114 * blue < 133 ? "#ffffff" : "#14161a";
}

/** A function from a level between 0 and 1 to one of a few colours, which are drawn in batches. */
function ramp(name) {
  const ends = stops(name);
  const steps = Array.from({ length: RAMP_STEPS }, (_, step) => {
    const place = (step / (RAMP_STEPS - 1)) * (ends.length - 1);
    const stop = Math.min(Math.floor(place), ends.length - 2);
    return mix(ends[stop], ends[stop + 1], place - stop);
  });
  return (level) => steps[Math.round(clamp(level || 0, 0, 1) * (RAMP_STEPS - 1))];
}

function scaleKey(name, low, high, meaning) {
  const background = `linear-gradient(to right, ${stops(name)})`;
  const bar = element("span", { class: "ramp", style: { background } });
  return [element("span", { class: "ends" }, low, bar, high), meaning];
}

function byDistances(map) {
  const [low, high] = map.distanceRange;
  const greys = ramp("greys");
  const shade = (distance) => greys((distance - low) / (high - low));
  return {
    faces: map.uMatrix.map(shade),
    walls: map.distances.map(shade),
    wallWidth: 0.16,
    key: scaleKey("greys", number(low), number(high), "distance between neighbours"),
  };
}

/** A unit whose amount is null stays blank. `write` puts an amount into words. */
function byAmount(amounts, name, meaning, { power = 1, write = number } = {}) {
  const [most, shade, blank] = [largest(amounts), ramp(name), themed("blank")];
  return {
    faces: amounts.map((amount) => (amount === null ? blank : shade((amount / most) ** power))),
    captions: amounts.map((amount) => (amount === null ? "" : write(amount))),
    key: scaleKey(name, "0", write(most), meaning),
  };
}

function byGroups(map, groups, key) {
  const { units } = groups;
  const [paper, blank, line] = ["paper", "blank", "faint"].map(themed);
  const tints = groups.names.map((_, group) => mix(paper, category(group), TINT));
  return {
    faces: units.map((group) => tints[group] ?? blank),
    walls: map.edges.map(([first, second]) => (units[first] === units[second] ? null : line)),
    wallWidth: 0.02,
    groups,
    key,
  };
}

function byClasses(map) {
  if (map.rules) return byGroups(map, map.classes, "the words' parts of speech");
  const key = "each unit's commonest class; up close, a bar shows any others";
  return { ...byGroups(map, map.classes, key), hasShareBars: true };
}

function byMixing(map) {
  const misplaced = (votes) => (votes.length ? 1 - votes[0][1] / weightOf(votes) : null);
  const meaning = "hits outside the unit's commonest class";
  const colouring = byAmount(map.classHits.map(misplaced), "oranges", meaning, { write: percent });
  return { ...colouring, groups: map.classes };
}

function byStates({ hits, edges }) {
  const time = `from ${stepName(0)} to ${stepName(states.length - 1)}`;
  const [paper, blank, rule] = ["paper", "blank", "rule"].map(themed);
  return {
    faces: hits.map((count) => (count ? paper : blank)),
    walls: edges.map(() => rule),
    wallWidth: 0.01,
    captions: hits.map(number),
    hasStrips: true,
    key: `each unit's prototype ${time}, and its hits`,
  };
}

/** Beside strips a colour would be taken for a state, so there the clusters are only named. */
function byClusters(map) {
  const { names, units } = map.clusters;
  const key = `${counted(names.length, "region")} of similar units`;
  const regions = byGroups(map, map.clusters, key);
  if (!states) return regions;
  const { faces } = byStates(map);
  return { ...regions, faces, captions: units.map((own) => names[own]), hasStrips: true };
}

/** A function that makes each colouring that `map` has the data for, by name. */
function colouringsOf(map) {
  const whereHit = (amounts) => amounts.map((amount, unit) => (map.hits[unit] ? amount : null));
  const error = "mean distance from members to their prototype";
  const colourings = [
    states && ["States", () => byStates(map)],
    map.classes.names.length && ["Classes", () => byClasses(map)],
    map.classes.names.length && !map.rules && ["Mixing", () => byMixing(map)],
    ["Distances", () => byDistances(map)],
    ["Hits", () => byAmount(whereHit(map.hits), "blues", "hits", { power: 0.5 })],
    ["Clusters", () => byClusters(map)],
    map.errors && ["Error", () => byAmount(whereHit(map.errors), "oranges", error)],
  ];
  return new Map(colourings.filter(Boolean));
}
