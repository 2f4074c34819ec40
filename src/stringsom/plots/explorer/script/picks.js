// The units that a place picks out: by a search, one or two classes, a cluster, a rule or a state.
// A pick is {title, results: [{unit, name, note, caption}]}, and may have a `fact` about them, the
// `outcome` of its search, and `has(member)`, which tells the members that it means.

const PICKING_PARTS = ["find", "wide", "class", "with", "cluster", "rule", "state"];

function pickOf(map) {
  if (place.find?.trim()) return searchPick(map, place.find, "wide" in place);
  const classes = [place.class, place.with].map((name) => map.classes.names.indexOf(name));
  if (classes[0] >= 0) return classPick(map, classes[1] < 0 ? [classes[0]] : classes);
  const { names, units } = map.clusters;
  const cluster = indexIn(names, place.cluster);
  if (cluster !== null) return plainPick(map, names[cluster], (unit) => units[unit] === cluster);
  if (map.rules && place.rule)
    return plainPick(map, place.rule, (unit) => map.rules[unit].text === place.rule);
  return stateIndices.has(place.state) ? statePick(map, place.state) : null;
}

/** The units whose prototypes have a state, from the one that has most of it. */
function statePick(map, state) {
  const steps = map.texts.map((text) => stepsIn(text, state));
  const units = map.busiest.filter((unit) => steps[unit]).sort((a, b) => steps[b] - steps[a]);
  const result = (unit) => ({ ...resultOf(map, unit), caption: counted(steps[unit], "step") });
  return {
    title: states.names[indexOfState(state)],
    fact: "with this state in the prototype",
    results: units.map(result),
  };
}

function resultOf(map, unit) {
  const rule = map.rules?.[unit];
  return { unit, name: rule?.detail ?? map.texts[unit], note: rule?.examples.join(", ") };
}

function plainPick(map, title, belongs) {
  return { title, results: map.busiest.filter(belongs).map((unit) => resultOf(map, unit)) };
}

/** Every unit that has hits of a class; or those of two classes that have hits of the other. */
function classPick(map, classes) {
  const hitsIn = (unit) => classes.map((index) => hitsOfClass(map, unit, index));
  const least = (unit) => Math.min(...hitsIn(unit));
  const isPair = classes.length > 1;
  const belongs = (unit) => least(unit) && (!isPair || classes.includes(map.classHits[unit][0][0]));
  const units = map.classUnits[classes[0]].filter(belongs).sort((a, b) => least(b) - least(a));
  const total = sum(units.map(least));
  const names = classes.map((index) => map.classes.names[index]);
  const result = (unit) => {
    if (map.rules) return resultOf(map, unit);
    const hits = hitsIn(unit).map(number);
    const caption = `${hits.join(" + ")} of ${number(weightOf(map.classHits[unit]))}`;
    return { ...resultOf(map, unit), caption };
  };
  return {
    title: names.join(" and "),
    fact: counted(total, "hit") + (isPair ? " in the other's units" : ""),
    results: units.map(result),
    has: ([, , , index]) => classes.includes(index),
  };
}

/** A number, as in "36" or "unit 36", finds that unit first. */
function searchPick(map, text, isWide) {
  const unit = indexIn(map.hits, text.replace(/^\s*(unit|#)/i, "").trim());
  const numbered = unit === null ? [] : [resultOf(map, unit)];
  const outcome = (map.search ??= new Search(entriesOf(map))).find(text, isWide);
  if (numbered.length && outcome.nearest) return { title: "Found", results: numbered };
  const { found } = outcome;
  const classes = found.flatMap((entry) => entry.class ?? []);
  if (!numbered.length && found.length === 1 && classes.length)
    return { ...classPick(map, classes), outcome };
  const texts = new Set(found.map((entry) => entry.text));
  return {
    title: "Found",
    results: numbered.concat(found.flatMap((entry) => entry.results())),
    has: ([member, , , index]) => texts.has(member) || classes.includes(index),
    outcome,
  };
}

/** All that can be searched for: prototypes or rules, then classes, then members or examples. */
function entriesOf(map) {
  const entry = (unit, text, note) => ({ text, results: () => [{ unit, name: text, note }] });
  const ofUnits = (entries) => map.busiest.flatMap(entries);
  const classes = map.classes.names.map((text, index) => {
    const named = (result) => ({ ...result, note: result.note ?? `class ${text}` });
    return { text, class: index, results: () => classPick(map, [index]).results.map(named) };
  });
  if (!map.rules) {
    const members = (unit) =>
      (map.members?.[unit] ?? []).map(([text]) => entry(unit, text, "member"));
    return [ofUnits((unit) => entry(unit, map.texts[unit])), classes, ofUnits(members)].flat();
  }
  const wordings = (unit) => {
    const { text, detail, examples } = map.rules[unit];
    return [
      entry(unit, text, detail),
      ...[detail, ...examples].map((own) => entry(unit, own, text)),
    ];
  };
  return [classes, ofUnits(wordings)].flat();
}
