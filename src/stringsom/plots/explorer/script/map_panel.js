// What the panel beside a map says of the units that are picked out, or of one unit.

const MEMBERS_AT_FIRST = 18;
const CLASSES_IN_A_TIP = 3;

function pickDetails(map, { title, fact, results, outcome, has }, units) {
  const describe = ({ unit, name, note, caption }) => ({
    name: shownString(name),
    note,
    value: dotted(caption, `unit ${unit}`),
    onclick: () => go({ unit }),
  });
  const list = rows(results, describe);
  const hasPlots = states && !outcome;
  return [
    link("← Overview", () => visit(start())),
    heading(title),
    faint(dotted(counted(units.size, "unit"), fact)),
    outcome && searchNote(outcome),
    hasPlots ? [sequencePlots(map, [...units.keys()], has), section("Units", list)] : list,
  ];
}

function unitTip(map, unit) {
  const votes = map.rules ? [] : map.classHits[unit];
  const share = ([index, weight]) =>
    `${shorten(map.classes.names[index], 24)} ${percent(weight / weightOf(votes))}`;
  const others = votes.length > CLASSES_IN_A_TIP && `${votes.length - CLASSES_IN_A_TIP} more`;
  const classes = dotted(...votes.slice(0, CLASSES_IN_A_TIP).map(share), others);
  return [
    states && strip(map.texts[unit]),
    element("strong", {}, shorten(titleOf(map, unit), 120)),
    element("div", {}, map.rules?.[unit].examples.join(", ") ?? classes),
    element("div", { class: "faint" }, dotted(`Unit ${unit}`, counted(map.hits[unit], "hit"))),
  ];
}

function unitDetails(map, unit, pick) {
  const hits = map.hits[unit];
  const facts = dotted(
    `Unit ${unit}`,
    `${counted(hits, "hit")} (${percent(hits / map.total)})`,
    map.errors && hits && `mean distance ${number(map.errors[unit])}`,
  );
  return [
    link(pick ? "← Results" : "← Overview", () => go({ unit: null })),
    heading(titleOf(map, unit)),
    faint(facts),
    states && !map.members && [strip(map.texts[unit]), timeAxis(states.length)],
    map.rules ? unitRule(map.rules[unit]) : [unitClasses(map, unit), unitMembers(map, unit, pick)],
    states && map.members?.[unit].length > 1 && shareSection(map.members[unit]),
    unitNeighbours(map, unit),
  ];
}

function unitRule({ detail, examples }) {
  const meaning = "The commonest word of each kind, put together.";
  const list = rows(examples, (name) => ({ name }));
  return [
    element("p", { class: "string" }, detail),
    examples.length > 0 && section("Examples", faint(meaning), list),
    signKey(),
  ];
}

function unitClasses(map, unit) {
  const votes = map.classHits[unit];
  const total = weightOf(votes);
  const describe = ([index, weight]) => ({
    name: map.classes.names[index],
    colour: category(index),
    share: weight / total,
    value: percent(weight / total),
    onclick: () => visit({ ...start(), class: map.classes.names[index] }),
  });
  const title = map.classSource ? `Classes in ${map.classSource}` : "Classes";
  return votes.length > 0 && section(title, rows(votes, describe, 6));
}

function unitMembers(map, unit, pick) {
  if (!map.members) return section("Members", faint("Make this page with data to see them."));
  const isFound = pick?.has ?? (() => false);
  const members = [...map.members[unit]].sort((a, b) => isFound(b) - isFound(a));
  const noteOf = ([, , , index]) => noteCell(map.classes.names[index]);
  const prototype = map.emptyUnits.includes(unit) ? "" : map.texts[unit];
  const table = (some) => memberTable(prototype, some, noteOf, isFound);
  const key = !states && editKey();
  return section(
    "Members, under the prototype",
    members.length ? [paged(members, table, MEMBERS_AT_FIRST), key] : faint("None"),
    leftOutNote(members, map.hits[unit]),
  );
}

function unitNeighbours({ edges, distances, texts }, unit) {
  const own = [...edges.keys()].filter((edge) => edges[edge].includes(unit));
  const describe = (edge) => {
    const other = sum(edges[edge]) - unit;
    return {
      name: shownString(texts[other]),
      value: number(distances[edge]),
      onclick: () => go({ unit: other }),
    };
  };
  own.sort((a, b) => distances[a] - distances[b]);
  return own.length > 0 && section("Neighbours and their distances", rows(own, describe));
}
