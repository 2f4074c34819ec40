// A box that scrolls, and keeps its last pages as they were left: unfolded, scrolled and focused.

const KEPT_PAGES = 40;

class Pane {
  pages = new Map();

  constructor(box) {
    this.box = box;
    box.addEventListener("focusin", ({ target }) => (this.page.focused = target));
  }

  /** Call this before the box changes or is hidden. */
  remember() {
    if (this.page && isShown(this.box)) this.page.top = this.box.scrollTop;
  }

  /** Show the page that `names` stand for. If it is new, `build` makes it. */
  show(names, build) {
    const key = JSON.stringify(names);
    const page = this.pages.get(key) ?? { content: element("div", {}, build()), top: 0 };
    this.pages.delete(key);
    this.pages.set(key, page);
    if (this.pages.size > KEPT_PAGES) this.pages.delete(this.pages.keys().next().value);
    if (page !== this.page) fill(this.box, page.content);
    this.page = page;
    this.box.scrollTop = page.top;
  }

  focus() {
    const { focused } = this.page;
    const target = focused?.isConnected ? focused : this.box.querySelector("button");
    (target ?? this.box).focus({ preventScroll: true });
  }
}

const panes = Object.fromEntries(
  ["panel", "entries", "entry"].map((id) => [id, new Pane(byId(id))]),
);
