// What the panel beside a map says: an overview, what a search found, or one unit.

const MEMBERS_AT_FIRST = 18;
const KEYS = [
  ["← ↑ → ↓", "move between units; with Shift, pan"],
  ["+  −  0", "zoom in, out, to fit"],
  ["c  t", "next colouring; light or dark"],
  ["/  Esc", "search; go back"],
];

const definitions = (pairs) =>
  element(
    "dl",
    {},
    pairs.map(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]),
  );

class MapPanel {
  constructor(view) {
    this.view = view;
  }

  get map() {
    return this.view.map;
  }

  overview() {
    return [
      this.ruleList(),
      section("Model", definitions(model.facts)),
      this.view.showsClusters ? this.clusterList() : this.classList() || this.busiestList(),
      section("Keys", definitions(KEYS)),
    ];
  }

  groupList(title, { units, names }, weights) {
    const most = largest(weights);
    const order = [...names.keys()].sort((a, b) => weights[b] - weights[a]);
    const describe = (group) => ({
      name: names[group],
      colour: category(group),
      share: weights[group] / most,
      value: percent(weights[group] / (sum(weights) || 1)),
      onclick: () => this.view.narrowTo(names[group], (unit) => units[unit] === group),
    });
    return names.length > 0 && section(title, rows(order, describe, 24));
  }

  classList() {
    const weights = this.map.classes.names.map(() => 0);
    for (const [index, weight] of this.map.classHits.flat()) weights[index] += weight;
    return this.groupList("Classes", this.map.classes, weights);
  }

  clusterList() {
    const { clusters, hits } = this.map;
    const weights = clusters.names.map(() => 0);
    clusters.units.forEach((cluster, unit) => (weights[cluster] += hits[unit]));
    return this.groupList("Clusters, by their commonest prototype", clusters, weights);
  }

  busiestList() {
    const { busiest, hits, texts } = this.map;
    const describe = (unit) => ({
      name: texts[unit],
      share: hits[unit] / hits[busiest[0]],
      value: number(hits[unit]),
      onclick: () => this.view.approach(unit),
    });
    return section("Prototypes with the most hits", rows(busiest, describe, 12));
  }

  ruleList() {
    const { rules, topRules } = this.map;
    const describe = ([text, share]) => ({
      name: text,
      value: percent(share),
      onclick: () => this.view.narrowTo(text, (unit) => rules[unit][0] === text),
    });
    return rules && section("Commonest rules", rows(topRules, describe, 12));
  }

  results() {
    const describe = ({ unit, text, kind }) => ({
      name: text,
      value: `${kind}unit ${unit}`,
      onclick: () => this.view.approach(unit),
    });
    return [
      !this.view.query && link("← Overview", () => this.view.back()),
      heading(this.view.filter.title),
      faint(counted(this.view.found.size, "unit")),
      rows(this.view.filter.results, describe),
    ];
  }

  tip(unit) {
    const { map } = this;
    const className = map.classes.names[map.classes.units[unit]];
    const facts = [className && shorten(className, 40), counted(map.hits[unit], "hit")];
    const text = map.rules?.[unit][0] ?? map.texts[unit];
    return [
      element("strong", {}, shorten(text || EMPTY, 120)),
      element("div", { class: "faint" }, facts.filter(Boolean).join(" · ")),
    ];
  }

  unitDetails(unit) {
    const { map } = this;
    const facts = [
      `Unit ${unit}`,
      `${counted(map.hits[unit], "hit")} (${percent(map.hits[unit] / map.total)})`,
      map.errors && map.hits[unit] && `mean distance ${number(map.errors[unit])}`,
    ];
    return [
      link(this.view.filter ? "← Results" : "← Overview", () => this.view.back()),
      heading((map.rules?.[unit][0] ?? map.texts[unit]) || EMPTY),
      faint(facts.filter(Boolean).join(" · ")),
      map.rules ? element("p", { class: "string" }, map.rules[unit][1]) : this.unitClasses(unit),
      !map.rules && this.unitMembers(unit),
      this.unitNeighbours(unit),
    ];
  }

  unitClasses(unit) {
    const votes = this.map.classHits[unit];
    const total = sum(votes.map(([, weight]) => weight));
    const describe = ([index, weight]) => ({
      name: this.map.classes.names[index],
      colour: category(index),
      share: weight / total,
      value: percent(weight / total),
    });
    return votes.length > 0 && section("Classes", rows(votes, describe, 6));
  }

  unitMembers(unit) {
    const { map, query } = this.view;
    if (!map.members) return section("Members", faint("Make this page with data to see them."));
    const isFound = ([text]) => Boolean(query) && folded(text).includes(query);
    const members = [...map.members[unit]].sort((a, b) => isFound(b) - isFound(a));
    const noteOf = ([, , , index]) => noteCell(map.classes.names[index]);
    const prototype = map.emptyUnits.includes(unit) ? "" : map.texts[unit];
    const table = (some) => alignmentTable(prototype, some, noteOf, isFound);
    const leftOut = map.hits[unit] - sum(members.map(([, count]) => count));
    return section(
      "Members",
      members.length ? [paged(members, table, MEMBERS_AT_FIRST), editKey()] : faint("None"),
      leftOut > 0 && faint(`${number(leftOut)} rarer members are not in this page.`),
    );
  }

  unitNeighbours(unit) {
    const { edges, distances, texts } = this.map;
    const own = [...edges.keys()].filter((edge) => edges[edge].includes(unit));
    const describe = (edge) => {
      const other = sum(edges[edge]) - unit;
      return {
        name: texts[other],
        value: number(distances[edge]),
        onclick: () => this.view.select(other),
      };
    };
    own.sort((a, b) => distances[a] - distances[b]);
    return own.length > 0 && section("Neighbours and their distances", rows(own, describe));
  }
}
