// A list on the left, and the details of the place's item on the right. A kind of list gives its
// `items`, their `sorts`, and the methods `title`, `textsOf`, `summary`, `chosen` and `details`.

const MOST_UNFOLDED_ROWS = 2000;

class ListView {
  element = byId("browser-view");
  keys = {};

  show() {
    const sorts = Object.keys(this.sorts);
    const sort = sorts.includes(place.sort) ? place.sort : sorts[0];
    choices(byId("sorts"), sorts, sort, (name) => go({ sort: name }, { replaces: true }));
    byId("sorting").hidden = sorts.length < 2;
    const listing = [place.tab, place.find, place.wide, sort];
    if (`${listing}` !== this.listing) this.list(this.sorts[sort]);
    this.listing = `${listing}`;
    panes.entries.show(listing, () => [
      element("h3", {}, this.title()),
      this.outcome && searchNote(this.outcome),
      rows(this.listed, (item) => this.summary(item)),
    ]);
    const item = this.chosen();
    this.mark(this.listed.indexOf(item));
    const names = [place.tab, this.items.indexOf(item), place.find];
    panes.entry.show(names, () => this.details(item));
  }

  /** Search results keep their own order, unless the reader has chosen one. */
  list(compare) {
    const entries = (item) => this.textsOf(item).map((text) => ({ text, item }));
    this.outcome = null;
    if (place.find?.trim()) {
      this.search ??= new Search(this.items.flatMap(entries));
      this.outcome = this.search.find(place.find, "wide" in place);
    }
    this.listed = [...new Set(this.outcome?.found.map(({ item }) => item) ?? this.items)];
    if (!this.outcome || place.sort) this.listed.sort(compare);
  }

  /** Mark the row at this index, and bring it into view if it was not marked before. */
  mark(index) {
    const list = byId("entries").querySelector(".paged");
    const rowAt = () => list.querySelectorAll(".row")[index];
    if (index >= 0 && index < MOST_UNFOLDED_ROWS && !rowAt()) list.unfold(index + ROWS_AT_A_TIME);
    const [marked, wanted] = [list.querySelector("[aria-current]"), rowAt()];
    if (marked === wanted) return;
    marked?.removeAttribute("aria-current");
    wanted?.setAttribute("aria-current", true);
    if (index > 0) wanted?.scrollIntoView({ block: "nearest" });
  }

  accept() {
    const first = byId("entries").querySelector(".row");
    first?.focus();
    first?.click();
  }

  focus() {
    if (byId("entry").querySelector("button")) panes.entry.focus();
    else panes.entries.focus();
  }
}

byId("browser-view").onkeydown = (event) => {
  const { key, target } = event;
  const siblings = { ArrowDown: target.nextElementSibling, ArrowUp: target.previousElementSibling };
  const next = siblings[key];
  if (!next || !target.matches(".row")) return;
  event.preventDefault();
  next.focus();
};
