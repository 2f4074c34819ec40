// A recognizer's dictionary. A word is {name, prototypes: [[text, weight, members]], unplaced,
// samples, errors}, where `unplaced` are the samples of a word that has no prototype. A member's
// note is the word that it was taken for. A confusion is [word, other word, amount].

const { words, confusions, hasSamples } = model.dictionary ?? {};
const [SAMPLES_AT_FIRST, MOST_WRONG_AT_FIRST] = [10, 500];

const wordNamed = (name) => words.findIndex((word) => word.name === name);
const samplesOf = ({ prototypes, unplaced }) =>
  prototypes.flatMap(([, , own]) => own).concat(unplaced);
const amountOf = ([, , amount]) => (hasSamples ? `${number(amount)}×` : percent(amount));
const placeOf = ([word, other]) => ({ word: words[word].name, as: words[other].name });

/** A word's prototypes over their samples, wrong ones first: all, or those taken for `other`. */
function prototypeTables(word, { other, isFound = () => false }) {
  const isWrong = ([, , , taken]) => taken !== word;
  const isKept = ([, , , taken]) => other === undefined || taken === other;
  const verdict = ([, , , taken]) => `→ ${words[taken].name}`;
  const noteOf = (member) => (isWrong(member) ? noteCell(verdict(member), "wrong") : noteCell(""));
  const rank = (member) => 2 * isFound(member) + isWrong(member);
  const tables = words[word].prototypes.map(([text, weight, members]) => {
    const kept = members.filter(isKept).sort((a, b) => rank(b) - rank(a));
    const count = clamp(kept.filter(rank).length, SAMPLES_AT_FIRST, MOST_WRONG_AT_FIRST);
    const table = (some) => memberTable(text, some, noteOf, isFound);
    const name = kept.length ? text : shownString(text);
    const title = row({ name, share: weight, value: percent(weight) });
    title.classList.add("string", "prototype");
    const isListed = kept.length || other === undefined;
    return isListed && element("div", {}, title, kept.length && paged(kept, table, count));
  });
  const withoutPrototype = (member) => ({
    name: shownString(member[0]),
    value: `${number(member[1])}× ${verdict(member)}`,
  });
  if (!tables.length) return columns(rows(words[word].unplaced.filter(isKept), withoutPrototype));
  return [states ? stateKey() : words[word].samples > 0 && editKey(), columns(tables)];
}

class WordsView extends ListView {
  items = [...words.keys()];

  constructor() {
    super();
    const most = (measure) => (a, b) => measure(words[b]) - measure(words[a]);
    const byErrors = {
      Errors: most(({ errors }) => errors),
      "Error rate": most(({ errors, samples }) => errors / (samples || 1)),
    };
    this.sorts = { ...(hasSamples && byErrors), Name: (a, b) => a - b };
  }

  title() {
    const values = hasSamples ? "their errors" : "their main prototype";
    return `${counted(this.listed.length, "word")}, with ${values}`;
  }

  textsOf(word) {
    const { name, prototypes } = words[word];
    return [name, ...[...prototypes, ...samplesOf(words[word])].map(([text]) => text)];
  }

  summary(word) {
    const { name, prototypes, samples, errors } = words[word];
    const onclick = () => go({ word: name });
    if (!samples) return { name, value: hasSamples ? "no samples" : prototypes[0]?.[0], onclick };
    return {
      name,
      share: errors / samples,
      value: `${number(errors)} of ${number(samples)}`,
      onclick,
    };
  }

  chosen() {
    const word = wordNamed(place.word);
    return word < 0 ? this.listed[0] : word;
  }

  back() {
    visit({ ...start(), word: place.word });
  }

  details(word) {
    if (word === undefined) return [];
    const { name, prototypes, samples, errors } = words[word];
    const facts = dotted(
      counted(prototypes.length, "prototype"),
      samples && `${counted(samples, "sample")} · ${counted(errors, "error")}`,
    );
    const titles = hasSamples ? ["It is taken for", "Taken for it"] : ["Its rivals", "A rival of"];
    const texts = new Set(this.outcome?.found.map(({ text }) => text));
    const meaning = "A prototype is one of the forms in which the recognizer expects the word.";
    return [
      heading(name),
      faint(facts),
      columns(titles.map((title, side) => this.others(word, title, side))),
      section(
        prototypes.length ? "Prototypes and their weights" : "The recognizer lacks this word",
        prototypes.length && faint(meaning + (samples ? " Samples stand under the nearest." : "")),
        prototypeTables(word, { isFound: ([text]) => texts.has(text) }),
        leftOutNote(samplesOf(words[word]), samples),
      ),
    ];
  }

  others(word, title, side) {
    const own = confusions.filter((confusion) => confusion[side] === word);
    const describe = (confusion) => ({
      name: words[confusion[1 - side]].name,
      value: amountOf(confusion),
      onclick: () => visit({ tab: "Confusions", ...placeOf(confusion) }),
    });
    return own.length > 0 && section(title, rows(own, describe, 4));
  }
}
