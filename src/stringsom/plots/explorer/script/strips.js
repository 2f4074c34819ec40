// Sequences of states as strips of colour. If the model has `states`, each of its strings is
// written as spells, such as "school×24 work×48".

const { states } = model;
const MUTED = "#88888830";
const [PLOT_WIDTH, PLOT_HEIGHT] = [720, 240];

const stateIndices = new Map(states?.keys.map((key, index) => [key, index]));
const indexOfState = (state) => stateIndices.get(state) ?? stateIndices.size;
const stepName = (step) => states.steps[step] ?? `step ${number(step + 1)}`;

/** While the place has a state, all others are muted. */
const colourOfState = (state) =>
  place.state && state !== place.state ? MUTED : states.colours[indexOfState(state)];

/** Each {state, start, stop}, in steps. */
function spellsOf(text) {
  let stop = 0;
  return [...text.matchAll(/([^ ]+)×(\d+)/g)].map(([, state, steps]) => ({
    state,
    start: stop,
    stop: (stop += Number(steps)),
  }));
}

const stepsOf = (text) => spellsOf(text).at(-1)?.stop ?? 0;
const stateAt = (spells, step) => spells.find(({ stop }) => step < stop)?.state;
const stepsIn = (text, state) =>
  sum(spellsOf(text).map((spell) => (spell.state === state ? spell.stop - spell.start : 0)));

/** Paint the first `length` steps in a box. Of spells under a `grain` wide, only some are shown. */
function paintStrip(context, spells, length, [left, top, width, height], grain = 1) {
  let from = 0;
  for (const { state, stop } of spells) {
    const to = grain * Math.round((Math.min(stop / length, 1) * width) / grain);
    if (to === from) continue;
    context.fillStyle = colourOfState(state);
    context.fillRect(left + from, top, to - from, height);
    from = to;
  }
}

/** A picture over `length` steps. Pointing at a step names it, with what `describe` says of it. */
function timePlot(label, length, height, paint, describe) {
  const attributes = { class: "plot", width: PLOT_WIDTH, height, role: "img", "aria-label": label };
  const canvas = element("canvas", attributes);
  paint(canvas.getContext("2d"));
  canvas.onpointermove = ({ offsetX }) => {
    const step = clamp(Math.floor((offsetX / canvas.clientWidth) * length), 0, length - 1);
    canvas.title = dotted(stepName(step), describe?.(step));
  };
  return canvas;
}

function strip(text, length = states.length) {
  const spells = spellsOf(text);
  const paint = (context) => paintStrip(context, spells, length, [0, 0, PLOT_WIDTH, 1]);
  return timePlot(shorten(text, 400), length, 1, paint, (step) => stateAt(spells, step));
}

/** One of the model's strings, for a row of a list. */
const shownString = (text) => (states ? strip(text) : text);

function timeAxis(length) {
  const names = [0, length >> 1, length - 1].map((step) => element("span", {}, stepName(step)));
  return element("div", { class: "axis" }, names);
}

/** The steps to show: all, unless a member is so long that it would squeeze the others. */
const lengthFor = (members) =>
  clamp(largest(members.map(([text]) => stepsOf(text))), states.length, 2 * states.length);

const countCell = (count) => element("td", { class: "count" }, count && `${number(count)}×`);

/** Members under their prototype, step by step. The arguments are those of `alignmentTable`. */
function stripTable(prototype, members, noteOf, isFound) {
  const length = lengthFor(members);
  const line = (style, count, picture, note) =>
    element("tr", { class: style }, countCell(count), element("td", {}, picture), note);
  const lines = members.map((member) =>
    line(isFound(member) ? "found" : null, member[1], strip(member[0], length), noteOf(member)),
  );
  return element(
    "table",
    { class: "members strips" },
    line("prototype", null, strip(prototype, length)),
    lines,
    line(null, null, timeAxis(length)),
  );
}

/** The share of each state at each step, of [text, weight] pairs. */
function distributionPlot(members, length) {
  const columns = Math.min(length, PLOT_WIDTH);
  const columnOf = (step) => Math.round(Math.min(step / length, 1) * columns);
  const total = sum(members.map(([, weight]) => weight));
  const shares = Array.from({ length: columns }, () => states.colours.map(() => 0));
  for (const [text, weight] of members) {
    for (const { state, start, stop } of spellsOf(text)) {
      const [index, end] = [indexOfState(state), columnOf(stop)];
      for (let at = columnOf(start); at < end; at++) shares[at][index] += weight / total;
    }
  }
  const edge = (column) => Math.round((column / columns) * PLOT_WIDTH);
  const paint = (context) =>
    shares.forEach((own, column) => {
      let top = PLOT_HEIGHT * (1 - sum(own));
      own.forEach((share, index) => {
        context.fillStyle = colourOfState(states.keys[index]);
        context.fillRect(edge(column), top, edge(column + 1) - edge(column), share * PLOT_HEIGHT);
        top += share * PLOT_HEIGHT;
      });
    });
  const describe = (step) => {
    const named = (share, index) => share && `${states.names[index]} ${percent(share)}`;
    return dotted(...shares[Math.min(columnOf(step), columns - 1)].map(named));
  };
  return timePlot("The share of each state at each step", length, PLOT_HEIGHT, paint, describe);
}

/** Each of some [text, weight] pairs as a strip as thick as it is heavy, sorted from their ends. */
function indexPlot(members, length) {
  const total = sum(members.map(([, weight]) => weight));
  const lines = [];
  let reached = 0;
  for (const [text, weight] of members) {
    reached += (weight / total) * PLOT_HEIGHT;
    while (lines.length + 0.5 < reached) lines.push(spellsOf(text));
  }
  const keyOf = (spells) =>
    spells.reduce((key, { state, start }) => `${state} ${1e6 + start} ${key}`, "");
  const sorted = lines.map((spells) => [keyOf(spells), spells]).sort();
  const paint = (context) =>
    sorted.forEach(([, own], top) => paintStrip(context, own, length, [0, top, PLOT_WIDTH, 1]));
  return timePlot("Each sequence as a strip", length, PLOT_HEIGHT, paint);
}

const shareSection = (members, length = lengthFor(members)) =>
  section("The share of each state", distributionPlot(members, length), timeAxis(length));

/** Both plots of these units' members, or else of their prototypes. */
function sequencePlots(map, units, belongs = () => true) {
  const members = sequencesIn(map, units).filter((member) => !map.members || belongs(member));
  if (!members.length) return null;
  const length = lengthFor(members);
  return [
    shareSection(members, length),
    section("The sequences, one under another", indexPlot(members, length), timeAxis(length)),
    !map.members && faint("Each is drawn as its prototype. Make this page with data to see it."),
  ];
}

const sequencesIn = ({ members, texts, hits }, units) =>
  units.flatMap((unit) => members?.[unit] ?? (hits[unit] ? [[texts[unit], hits[unit]]] : []));

/** The states by their colours. With `choose`, each is a button. */
function stateKey(choose) {
  const entry = (name, index) => {
    const key = states.keys[index];
    const onclick = choose && key ? () => choose(key) : null;
    const content = [swatch(states.colours[index]), shorten(name, 30)];
    return element(onclick ? "button" : "span", { onclick }, content);
  };
  return element("div", { class: "states" }, states.names.map(entry));
}
