// The panel beside a map when nothing is chosen: what it shows, and lists to pick units from.

function overview(map, showsClusters) {
  return [
    introduction(map),
    map.rules && [ruleList(map), signKey(), model.maps.length > 1 && tabKey()],
    section(`On this map: ${map.source}`, definitions(shownFigures(map))),
    showsClusters ? clusterList(map) : [mixingList(map), classList(map) || busiestList(map)],
    section("The model, as it was trained", definitions(model.facts)),
    keyboardKey(),
  ];
}

function shownFigures({ hits, total, errors, classSource }) {
  const distances = errors?.map((error, unit) => error * hits[unit]);
  return [
    ["hits", number(total)],
    ["units with hits", `${number(hits.filter(Boolean).length)} of ${number(hits.length)}`],
    errors && ["mean distance", `${number(sum(distances) / total)} from the prototype`],
    classSource && ["classes", `from ${classSource}`],
  ].filter(Boolean);
}

function groupList(title, groups, votes, placeOfGroup) {
  const { names } = groups;
  const weights = totalsOf(groups, votes);
  const [most, total] = [largest(weights), sum(weights) || 1];
  const order = [...names.keys()].sort((a, b) => weights[b] - weights[a]);
  const describe = (group) => ({
    name: names[group],
    colour: category(group),
    share: weights[group] / most,
    value: percent(weights[group] / total),
    onclick: () => go(placeOfGroup(group)),
  });
  return names.length > 0 && section(title, rows(order, describe, 24));
}

function classList({ classes, classHits }) {
  const placeOfGroup = (index) => ({ class: classes.names[index] });
  return groupList("Classes, by their share of the hits", classes, classHits.flat(), placeOfGroup);
}

function clusterList({ clusters, hits }) {
  const votes = clusters.units.map((cluster, unit) => [cluster, hits[unit]]);
  const title = "Clusters, named by their commonest prototype";
  return groupList(title, clusters, votes, (cluster) => ({ cluster }));
}

function mixingList(map) {
  const pairs = mixingPairs(map);
  const describe = ({ classes, misplaced }) => {
    const [first, second] = classes.map((index) => map.classes.names[index]);
    return {
      name: `${first} and ${second}`,
      share: misplaced / pairs[0].misplaced,
      value: number(misplaced),
      onclick: () => go({ class: first, with: second }),
    };
  };
  const meaning = faint("Hits of either class in the other's units.");
  return pairs.length > 0 && section("Classes that mix most", meaning, rows(pairs, describe, 4));
}

function busiestList({ busiest, hits, texts }) {
  const describe = (unit) => ({
    name: texts[unit],
    share: hits[unit] / hits[busiest[0]],
    value: number(hits[unit]),
    onclick: () => go({ unit }),
  });
  return section("Prototypes with the most hits", rows(busiest, describe, 12));
}

function ruleList({ rules, topRules }) {
  const describe = ([unit, share]) => ({
    name: rules[unit].text,
    note: rules[unit].examples.join(", "),
    value: percent(share),
    onclick: () => go({ rule: rules[unit].text }),
  });
  return section("Commonest rules", rows(topRules, describe, 6));
}
