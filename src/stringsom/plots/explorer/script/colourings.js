// The ways to colour a map. Each gives every unit a colour, and may give one to every edge.

const RAMP_STEPS = 32;

const isDark = () => document.documentElement.dataset.theme === "dark";
const themed = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const channels = (colour) => colour.match(/\w\w/g).map((pair) => parseInt(pair, 16));
const category = (index) => model.colours.categories[index % model.colours.categories.length];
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
  return [number(low), bar, `${number(high)} · ${meaning}`];
}

function byDistances(map) {
  const [low, high] = map.distanceRange;
  const greys = ramp("greys");
  const shade = (distance) => greys((distance - low) / (high - low));
  return {
    faces: map.uMatrix.map(shade),
    walls: map.distances.map(shade),
    wallWidth: 0.16,
    key: scaleKey("greys", low, high, "distance between neighbours"),
  };
}

function byAmount(map, amounts, name, power, meaning) {
  const [most, shade, blank] = [largest(amounts), ramp(name), themed("blank")];
  return {
    faces: amounts.map((amount, unit) =>
      map.hits[unit] ? shade((amount / most) ** power) : blank,
    ),
    captions: amounts.map((amount, unit) => (map.hits[unit] ? number(amount) : "")),
    key: scaleKey(name, 0, most, meaning),
  };
}

function byGroups(map, groups, strengthOf, key) {
  const { units } = groups;
  const [paper, blank, line] = ["paper", "blank", "faint"].map(themed);
  const tint = (group, unit) => mix(paper, category(group), Math.round(8 * strengthOf(unit)) / 12);
  return {
    faces: units.map((group, unit) => (group < 0 ? blank : tint(group, unit))),
    walls: map.edges.map(([first, second]) => (units[first] === units[second] ? null : line)),
    wallWidth: 0.02,
    groups,
    key,
  };
}

function byClasses(map) {
  const purity = (unit) => map.classHits[unit][0][1] / sum(map.classHits[unit].map(([, n]) => n));
  const key = map.rules ? "" : "paler where classes mix";
  const colouring = byGroups(map, map.classes, (unit) => 0.15 + 0.6 * purity(unit), key);
  return { ...colouring, hasShareBars: !map.rules };
}

/** The names of the colourings that `map` has the data for, and a function that makes each. */
function colouringsOf(map) {
  const clusterCount = counted(map.clusters.names.length, "cluster");
  return [
    map.classes.names.length && ["Classes", () => byClasses(map)],
    ["Distances", () => byDistances(map)],
    ["Hits", () => byAmount(map, map.hits, "blues", 0.5, "hits")],
    ["Clusters", () => byGroups(map, map.clusters, () => 0.65, clusterCount)],
    map.errors && [
      "Error",
      () => byAmount(map, map.errors, "oranges", 1, "members' mean distance"),
    ],
  ].filter(Boolean);
}
