// What the page works out from a map.
// A unit's `classHits` are votes, [class, weight], heaviest first.

const weightOf = (votes) => sum(votes.map(([, weight]) => weight));
const hitsOfClass = (map, unit, index) =>
  map.classHits[unit].find(([own]) => own === index)?.[1] ?? 0;

/** A unit's rule, or its prototype. */
const titleOf = (map, unit) => (map.rules?.[unit].text ?? map.texts[unit]) || EMPTY;

/** Add what drawing and listing need, once. */
function prepare(map) {
  if (map.busiest) return map;
  map.busiest = [...map.hits.keys()].sort((a, b) => map.hits[b] - map.hits[a]);
  map.extent = [0, 1].map((axis) => largest(map.positions.map((position) => position[axis])));
  map.ownEdges = map.hits.map(() => []);
  map.edges.forEach(([first], edge) => map.ownEdges[first].push(edge));
  map.classUnits = map.classes.names.map(() => []);
  map.classHits.forEach((votes, unit) => votes.forEach(([own]) => map.classUnits[own].push(unit)));
  map.total = sum(map.hits) || 1;
  const texts = map.busiest.slice(0, 200).map((unit) => (states ? "" : map.texts[unit]));
  map.readingScale = fitter.readingScale(texts);
  return map;
}

/** The total weight of each group, from [group, weight] pairs. */
function totalsOf({ names }, votes) {
  const totals = names.map(() => 0);
  for (const [group, weight] of votes) totals[group] += weight;
  return totals;
}

/** Pairs of classes, by the hits of either that lie in units where the other is the commonest. */
function mixingPairs(map) {
  const pairs = new Map();
  for (const votes of map.classHits) {
    for (const [lesser, weight] of votes.slice(1)) {
      const classes = [lesser, votes[0][0]].sort((a, b) => a - b);
      if (!pairs.has(`${classes}`)) pairs.set(`${classes}`, { classes, misplaced: 0 });
      pairs.get(`${classes}`).misplaced += weight;
    }
  }
  return [...pairs.values()].sort((a, b) => b.misplaced - a.misplaced);
}
