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
  ["|", "the start or the end of a sentence"],
  ["*", "any part of speech"],
  ["“ ”", "this very word"],
  ["…", "other words in between"],
  [EMPTY, "no rule: the unit has no hits"],
];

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
    [unit, ", and the string in it is its ", term("prototype"), ". "],
    ["A string goes to the unit with the nearest prototype: it is a ", term("hit"), " there, "],
    ["and one of the unit's ", term("members"), ". Similar strings lie near each other."],
    map.classes.names.length && [" A string's ", term("class"), " is its label."],
  ];
  const ofRules = [
    [unit, ", and its ", term("rule"), " is what most of its hits have in common. "],
    ["Here a ", term("hit"), ` is ${subjectOf(map)}. Similar rules lie near each other.`],
  ];
  return element("p", {}, map.rules ? ofRules : ofStrings, " Click a unit to open it.");
}

const signKey = () => section("Signs", definitions(SIGNS));
const keyboardKey = () => section("Keys", definitions(KEYS));
const tabKey = () =>
  section("Tabs", definitions(model.maps.map((map) => [map.name, subjectOf(map)])));
