// A recognizer's words and their confusions: a list on the left, one item's details on the right.
// A word is {name, prototypes: [[text, weight, members]], samples, errors}; a member's note is the
// word that it was taken for. A confusion is [word, other word, amount].

const MOST_MATRIX_WORDS = 40;

class ListView {
  constructor() {
    Object.assign(this, model.dictionary, { element: byId("browser-view"), keys: {} });
    this.element.onkeydown = ({ key, target }) => {
      if (target.matches(".row") && key === "ArrowDown") target.nextElementSibling?.focus();
      if (target.matches(".row") && key === "ArrowUp") target.previousElementSibling?.focus();
    };
  }

  search(query) {
    this.query = query;
    this.items = this.matches(query);
    this.chosen = this.items.includes(this.chosen) ? this.chosen : this.firstChoice();
    this.refresh();
  }

  refresh() {
    const describe = (item) => ({
      ...this.summary(item),
      isCurrent: item === this.chosen,
      onclick: ({ currentTarget }) => this.choose(item, currentTarget),
    });
    const count = Math.max(ROWS_AT_A_TIME, Math.min(this.items.indexOf(this.chosen) + 1, 1000));
    const list = this.items.length ? rows(this.items, describe, count) : faint("None");
    fill(byId("entries"), element("h3", {}, this.title), list);
    fill(byId("entry"), this.details(this.chosen));
  }

  choose(item, button) {
    this.chosen = item;
    if (!button) return this.refresh();
    byId("entries").querySelector("[aria-current=true]")?.removeAttribute("aria-current");
    button.setAttribute("aria-current", true);
    fill(byId("entry"), this.details(item)).scrollTop = 0;
  }

  accept() {
    byId("entries").querySelector(".row")?.focus();
  }

  back() {
    return false;
  }

  amount([, , amount]) {
    return this.hasSamples ? `${number(amount)}×` : percent(amount);
  }

  /** A word's prototypes, each over those of its samples that `keep` keeps. */
  prototypeTables(word, keep) {
    const own = this.words[word];
    const isFound = ([text]) => Boolean(this.query) && folded(text).includes(this.query);
    const noteOf = ([, , , taken]) =>
      taken === word ? noteCell("") : noteCell(`→ ${this.words[taken].name}`, "wrong");
    const tables = own.prototypes.map(([text, weight, members]) => {
      const kept = members.filter(keep ?? Boolean).sort((a, b) => isFound(b) - isFound(a));
      const table = (some) => alignmentTable(text, some, noteOf, isFound);
      const title = row({ name: text, share: weight, value: percent(weight) });
      title.classList.add("string", "prototype");
      return (
        (kept.length || !keep) && element("div", {}, title, kept.length && paged(kept, table, 10))
      );
    });
    return [element("div", { class: "columns" }, tables), own.samples > 0 && editKey()];
  }
}

class WordsView extends ListView {
  get title() {
    return `${counted(this.items.length, "word")}${this.hasSamples ? ", with error rates" : ""}`;
  }

  matches(query) {
    const textsOf = ({ name, prototypes }) => [
      name,
      ...prototypes.flatMap(([text, , members]) => [text, ...members.map(([member]) => member)]),
    ];
    const all = [...this.words.keys()];
    if (!query) return all;
    this.searchKeys ??= this.words.map((word) => textsOf(word).map(folded).join("\n"));
    const rank = (word) => Number(!this.searchKeys[word].startsWith(query));
    return all
      .filter((word) => this.searchKeys[word].includes(query))
      .sort((a, b) => rank(a) - rank(b));
  }

  firstChoice() {
    return this.items[0];
  }

  summary(word) {
    const { name, prototypes, samples, errors } = this.words[word];
    if (!samples) return { name, value: prototypes[0]?.[0] };
    return { name, share: errors / samples, value: percent(errors / samples) };
  }

  details(word) {
    if (word === undefined) return [];
    const { name, prototypes, samples, errors } = this.words[word];
    const facts = [counted(prototypes.length, "prototype")];
    if (samples) facts.push(counted(samples, "sample"), counted(errors, "error"));
    const titles = this.hasSamples
      ? ["It is taken for", "Taken for it"]
      : ["Its rivals", "A rival of"];
    return [
      heading(name),
      faint(facts.join(" · ")),
      element(
        "div",
        { class: "columns" },
        titles.map((title, side) => this.others(word, title, side)),
      ),
      section("Prototypes and their weights", this.prototypeTables(word)),
    ];
  }

  others(word, title, side) {
    const own = this.confusions.filter((confusion) => confusion[side] === word);
    const describe = (confusion) => ({
      name: this.words[confusion[1 - side]].name,
      value: this.amount(confusion),
      onclick: () => this.choose(confusion[1 - side]),
    });
    return own.length > 0 && section(title, rows(own, describe, 4));
  }
}

class ConfusionsView extends ListView {
  get title() {
    return this.hasSamples ? "True → recognized" : "A word → its prototypes' rival";
  }

  nameOf([word, other]) {
    return `${this.words[word].name} → ${this.words[other].name}`;
  }

  matches(query) {
    return this.confusions.filter((confusion) => folded(this.nameOf(confusion)).includes(query));
  }

  firstChoice() {
    return undefined;
  }

  summary(confusion) {
    return { name: this.nameOf(confusion), value: this.amount(confusion) };
  }

  back() {
    if (!this.chosen) return false;
    this.choose(undefined);
    return true;
  }

  details(confusion) {
    if (!confusion) return this.overview();
    const [word, other] = confusion;
    const isWrong = this.hasSamples ? ([, , , taken]) => taken === other : undefined;
    const describe = ([name, share]) => ({ name, share, value: percent(share) });
    const rivals = element(
      "div",
      { class: "string" },
      rows(this.words[other].prototypes, describe),
    );
    return [
      link("← All confusions", () => this.back()),
      heading(this.nameOf(confusion)),
      faint(this.amount(confusion)),
      section(
        `Prototypes of ${shorten(this.words[word].name, 40)}`,
        this.prototypeTables(word, isWrong),
      ),
      element(
        "div",
        { class: "columns" },
        section(`Prototypes of ${shorten(this.words[other].name, 40)}`, rivals),
      ),
    ];
  }

  overview() {
    const [samples, errors] = ["samples", "errors"].map((key) =>
      sum(this.words.map((word) => word[key])),
    );
    const rate = `${counted(errors, "error")} in ${counted(samples, "sample")}`;
    const advice = "Make this page with labelled data to see real confusions.";
    const describe = ([name, share]) => ({ name, share, value: percent(share) });
    const edits = element(
      "div",
      { class: "string" },
      rows(
        [...this.edits].sort((a, b) => b[1] - a[1]),
        describe,
        20,
      ),
    );
    return [
      heading(this.hasSamples ? `${((100 * errors) / samples).toFixed(1)}% errors` : "Rivals"),
      faint(
        this.hasSamples ? rate : `The probability that a word's prototypes give another. ${advice}`,
      ),
      element(
        "div",
        { class: "columns" },
        this.confusions.length > 0 &&
          section("Each row's word, taken for each column's", this.matrix()),
        this.edits.length > 0 && section("Learned edits and their probabilities", edits),
      ),
    ];
  }

  matrix() {
    const confused = new Set(this.confusions.flatMap(([word, other]) => [word, other]));
    const words = [...confused].slice(0, MOST_MATRIX_WORDS).sort((a, b) => a - b);
    const byPair = new Map(this.confusions.map((each) => [`${each[0]} ${each[1]}`, each]));
    const [blues, oranges, most] = [ramp("blues"), ramp("oranges"), this.confusions[0][2]];
    const shaded = (background, text, attributes) =>
      element("td", { style: { background, color: inkOn(background) }, ...attributes }, text);
    const cell = (word, other) => {
      const [{ samples, errors }, confusion] = [this.words[word], byPair.get(`${word} ${other}`)];
      if (word === other && samples)
        return shaded(blues(0.7 * (1 - errors / samples)), number(samples - errors));
      if (!confusion) return element("td");
      const text = number(this.hasSamples ? confusion[2] : Math.round(100 * confusion[2]));
      const action = { title: this.nameOf(confusion), onclick: () => this.choose(confusion) };
      return shaded(oranges(0.04 + (0.8 * confusion[2]) / most), text, action);
    };
    const name = (word) =>
      element("th", {}, element("span", {}, shorten(this.words[word].name, 18)));
    const head = element("thead", {}, element("tr", {}, element("th"), words.map(name)));
    const lines = words.map((word) =>
      element(
        "tr",
        {},
        name(word),
        words.map((other) => cell(word, other)),
      ),
    );
    const table = element("table", { class: "matrix" }, head, lines);
    table.style.setProperty("--cell", `${clamp(440 / words.length, 23, 42)}px`);
    return element("div", { class: "scroller" }, table);
  }
}
