// Which of a recognizer's words are taken for which: a matrix, and the samples of each confusion.

const MOST_MATRIX_WORDS = 40;

const nameOf = ([word, other]) => `${words[word].name} → ${words[other].name}`;

const prototypeList = (word) => shareList(words[word].prototypes, shownString);

class ConfusionsView extends ListView {
  items = confusions;
  sorts = { Amount: (a, b) => b[2] - a[2] };

  title() {
    if (!confusions.length) return "No confusions";
    return hasSamples ? "True → recognized" : "A word → its prototypes' rival";
  }

  textsOf(confusion) {
    return [...Object.values(placeOf(confusion)), nameOf(confusion)];
  }

  summary(confusion) {
    const onclick = () => go(placeOf(confusion));
    return { name: nameOf(confusion), value: amountOf(confusion), onclick };
  }

  chosen() {
    const pair = [place.word, place.as].map(wordNamed);
    return confusions.find(([word, other]) => word === pair[0] && other === pair[1]);
  }

  back() {
    if (this.chosen()) go({ word: null, as: null });
    else visit(start());
  }

  details(confusion) {
    if (!confusion) return this.overview();
    const [word, other, amount] = confusion;
    const [own, rival] = [word, other].map((each) => `“${shorten(words[each].name, 40)}”`);
    const open = (each) => () => visit({ tab: "Dictionary", word: words[each].name });
    const wrong = samplesOf(words[word]).filter(([, , , taken]) => taken === other);
    const ofWord = hasSamples
      ? section(
          `The samples of ${own} that were taken for ${rival}`,
          prototypeTables(word, { other }),
          leftOutNote(wrong, amount),
        )
      : columns(section(`Prototypes of ${own}`, prototypeList(word)));
    return [
      link("← All confusions", () => this.back()),
      heading(nameOf(confusion)),
      faint(
        hasSamples
          ? `${number(amount)} of ${counted(words[word].samples, "sample")}`
          : percent(amount),
      ),
      ofWord,
      columns(section(`Prototypes of ${rival}`, prototypeList(other))),
      columns(
        element("p", {}, link(`Open ${own}`, open(word)), " ", link(`Open ${rival}`, open(other))),
      ),
    ];
  }

  overview() {
    const [samples, errors] = ["samples", "errors"].map((key) =>
      sum(words.map((word) => word[key])),
    );
    const rate = `${counted(errors, "error")} in ${counted(samples, "sample")}`;
    const rivalry =
      "The probability that a word's prototypes give another. " +
      "Make this page with labelled data to see real confusions.";
    return [
      heading(hasSamples ? `${((100 * errors) / samples).toFixed(1)}% errors` : "Rivals"),
      faint(hasSamples ? rate : rivalry),
      columns(
        confusions.length > 0 && section("Each row's word, taken for each column's", matrix()),
        editList(20),
      ),
    ];
  }
}

function matrix() {
  const confused = new Set(confusions.flatMap(([word, other]) => [word, other]));
  const shown = [...confused].slice(0, MOST_MATRIX_WORDS).sort((a, b) => a - b);
  const byPair = new Map(confusions.map((each) => [`${each[0]} ${each[1]}`, each]));
  const shaded = (colour, level, text, attributes) => {
    const background = `color-mix(in srgb, var(--${colour}) ${12 + 48 * level}%, var(--stage))`;
    return element("td", { style: { background }, ...attributes }, number(text));
  };
  const cell = (word, other) => {
    const [{ samples, errors }, confusion] = [words[word], byPair.get(`${word} ${other}`)];
    if (word === other && samples)
      return shaded("accent", 0.6 * (1 - errors / samples), samples - errors);
    if (!confusion) return element("td");
    const amount = hasSamples ? confusion[2] : Math.round(100 * confusion[2]);
    const action = { title: nameOf(confusion), onclick: () => go(placeOf(confusion)) };
    return shaded("found", confusion[2] / confusions[0][2], amount, action);
  };
  const name = (word) => element("th", {}, element("span", {}, shorten(words[word].name, 18)));
  const line = (word) => element("tr", {}, name(word), shown.map((other) => cell(word, other)));
  const head = element("thead", {}, element("tr", {}, element("th"), shown.map(name)));
  const table = element("table", { class: "matrix" }, head, shown.map(line));
  table.style.setProperty("--words", shown.length);
  const part = `${number(shown.length)} of ${counted(words.length, "word")}`;
  const note =
    confused.size > shown.length
      ? `Only ${part} fit here: those of the largest confusions. The list has every confusion.`
      : `${part} are confused with another.`;
  return [shown.length < words.length && faint(note), scroller(table)];
}
