// The words with which the page explains itself.

const term = (text) => element("dfn", {}, text);
const cellName = (map) => (map.outline.length === 6 ? "hexagon" : "square");

const KEYS = [
  ["← ↑ → ↓", "move between units; with Shift, pan"],
  ["+  −  0", "zoom in, out, to fit"],
  ["c  t", "next colouring; light or dark"],
  ["/", "search for a text, or for a unit's number"],
  ["Esc", "go back"],
];

const SIGNS = [
  ["=", "the same case, number or other feature as the other word"],
  ["+", "between one word and the next"],
  ["|", "the start or the end of a sentence"],
  ["*", "any part of speech"],
  ["“ ”", "this very word"],
  ["…", "other words in between"],
  [EMPTY, "no rule: the unit has no hits"],
];

const ERRORS_IN_WORDS =
  "The quantization error is the mean distance from a string to its prototype. The topographic " +
  "error is the share of strings whose two nearest units do not touch; ties are averaged over.";

const GRAMMAR_MAPS = new Map([
  ["pairs", "two words in a row"],
  ["coarse-pairs", "two words in a row, with fewer of their features"],
  ["order-free", "two nearby words, in either order"],
  ["window", "three words in a row"],
  ["left-dependents", "a word and, before it, one that depends on it"],
  ["right-dependents", "a word and, after it, one that depends on it"],
  ["words", "one word, known by its neighbours and its ending"],
]);

/** What one hit of a language model's map is. */
function subjectOf({ name }) {
  const gap = name.match(/^pairs-(\d+)-apart$/)?.[1];
  return gap ? `two words, ${gap} places apart` : (GRAMMAR_MAPS.get(name) ?? "a group of words");
}

function introduction(map) {
  const unit = [`Each ${cellName(map)} is a `, term("unit")];
  const ofStrings = [
    [unit, `, and the ${states ? "strip" : "string"} in it is its `, term("prototype"), ". "],
    states && "A strip is a string of states, with time running to the right. ",
    ["A string goes to the unit with the nearest prototype: it is a ", term("hit"), " there, "],
    ["and one of the unit's ", term("members"), ". Similar strings lie near each other."],
    map.classes.names.length && [" A string's ", term("class"), " is its label."],
    map.emptyUnits?.length && ` ${EMPTY} is the empty string.`,
  ];
  const ofRules = [
    [unit, ", and its ", term("rule"), " is what most of its hits have in common. "],
    ["Here a ", term("hit"), ` is ${subjectOf(map)}. Similar rules lie near each other.`],
  ];
  const blanks = map.hits.includes(0) && " A unit without a colour has no hits.";
  return element("p", {}, map.rules ? ofRules : ofStrings, blanks, " Click a unit to open it.");
}

const signKey = () => section("Signs", definitions(SIGNS));
const keyboardKey = () => section("Keys", definitions(KEYS));
const tabKey = () =>
  section("Tabs", definitions(model.maps.map((map) => [map.name, subjectOf(map)])));
