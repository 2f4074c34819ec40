// The panel beside a map when nothing is chosen: what it shows, and lists to pick units from.

function overview(map, showsClusters) {
  return [
    introduction(map),
    map.rules && [ruleList(map), signKey(), model.maps.length > 1 && tabKey()],
    section(`On this map: ${map.source}`, definitions(shownFigures(map))),
    states && !showsClusters && sequencePlots(map, map.busiest),
    showsClusters ? clusterList(map) : [mixingList(map), classList(map) || busiestList(map)],
    editList(8),
    section("The model, as it was trained", definitions(model.facts)),
    !map.rules && faint(ERRORS_IN_WORDS),
    keyboardKey(),
  ];
}

function shownFigures({ hits, total, errors, topographicError, classSource }) {
  const distances = errors?.map((error, unit) => error * hits[unit]);
  return [
    ["hits", number(total)],
    ["units with hits", `${number(hits.filter(Boolean).length)} of ${number(hits.length)}`],
    errors && ["mean distance", `${number(sum(distances) / total)} from the prototype`],
    errors && ["topographic error", `${(100 * topographicError).toFixed(1)}%`],
    classSource && ["classes", `from ${classSource}`],
  ].filter(Boolean);
}

function groupList(title, groups, votes, placeOfGroup, pictureOf) {
  const { names } = groups;
  const weights = totalsOf(groups, votes);
  const [most, total] = [largest(weights), sum(weights) || 1];
  const order = [...names.keys()].sort((a, b) => weights[b] - weights[a]);
  const describe = (group) => ({
    name: pictureOf?.(group) ?? names[group],
    colour: pictureOf ? null : category(group),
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

function clusterList(map) {
  const { clusters, hits, busiest } = map;
  const pictureOf = (cluster) => {
    const units = busiest.filter((unit) => clusters.units[unit] === cluster);
    const plot = distributionPlot(sequencesIn(map, units), states.length);
    return element("span", {}, clusters.names[cluster], plot);
  };
  const votes = clusters.units.map((cluster, unit) => [cluster, hits[unit]]);
  const title = `Clusters, ${states ? "with their states" : "named by their commonest prototype"}`;
  return groupList(title, clusters, votes, (cluster) => ({ cluster }), states && pictureOf);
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
    name: shownString(texts[unit]),
    share: hits[unit] / hits[busiest[0]],
    value: number(hits[unit]),
    onclick: () => go({ unit }),
  });
  return section("Prototypes with the most hits", rows(busiest, describe, 12));
}

function editList(count) {
  const likeliest = (model.edits ?? []).toSorted((a, b) => b[1] - a[1]);
  const list = shareList(likeliest, (name) => name, count);
  return likeliest.length > 0 && section("Learned edits and their probabilities", list);
}

/** Rows of [name, share] pairs, with each name as `show` has it. */
function shareList(pairs, show, count) {
  const describe = ([name, share]) => ({ name: show(name), share, value: percent(share) });
  return element("div", { class: "string" }, rows(pairs, describe, count));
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
