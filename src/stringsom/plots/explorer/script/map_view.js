// A map and its panel: the colouring, the units that are picked out, and the one that is selected.

class MapView {
  constructor() {
    this.element = byId("map-view");
    this.panel = new MapPanel(this);
    this.viewport = new Viewport(
      byId("map"),
      (unit) => this.select(unit),
      (unit) => this.panel.tip(unit),
    );
    this.keys = {
      "+": () => this.viewport.zoom(ZOOM_STEP),
      "=": () => this.viewport.zoom(ZOOM_STEP),
      "-": () => this.viewport.zoom(1 / ZOOM_STEP),
      0: () => this.viewport.fit(),
      c: () => this.colour((this.colouringIndex + 1) % colouringsOf(this.map).length),
    };
    byId("zoom-in").onclick = this.keys["+"];
    byId("zoom-out").onclick = this.keys["-"];
    byId("zoom-fit").onclick = this.keys[0];
    this.colouringIndex = 0;
  }

  open(map) {
    if (!map.busiest) {
      map.busiest = [...map.hits.keys()].sort((a, b) => map.hits[b] - map.hits[a]);
      map.extent = [0, 1].map((axis) => largest(map.positions.map((position) => position[axis])));
      map.ownEdges = map.hits.map(() => []);
      map.edges.forEach(([first], edge) => map.ownEdges[first].push(edge));
      map.total = sum(map.hits) || 1;
      map.readingScale = fitter.readingScale(
        map.busiest.slice(0, 200).map((unit) => map.texts[unit]),
      );
    }
    Object.assign(this, { map, colouring: null });
  }

  search(query) {
    this.query = query;
    this.narrow(query ? { title: "Found", results: this.matches(query) } : null);
  }

  /** The texts that hold `query`: equal ones first, then prototypes, then the commoner. */
  matches(query) {
    const { map } = this;
    const entry = (unit, text, kind, weight) => ({ unit, text, kind, weight, key: folded(text) });
    map.entries ??= map.busiest.flatMap((unit) => [
      entry(unit, map.rules?.[unit].join(": ") ?? map.texts[unit], "", map.hits[unit]),
      ...(map.members?.[unit] ?? []).map(([text, count]) => entry(unit, text, "member, ", count)),
      ...map.classHits[unit].slice(0, 1).map(([index, weight]) => ({
        ...entry(unit, map.texts[unit], map.rules ? "" : `${map.classes.names[index]}, `, weight),
        key: folded(map.classes.names[index]),
      })),
    ]);
    const rank = ({ key, kind }) => 2 * (key !== query) + (kind !== "");
    const found = map.entries.filter(({ key }) => key.includes(query));
    return found.sort((a, b) => rank(a) - rank(b) || b.weight - a.weight);
  }

  /** Pick out some units, or with null none. */
  narrow(filter) {
    this.filter = filter;
    this.found = filter && new Set(filter.results.map(({ unit }) => unit));
    this.viewport.selected = null;
    if (this.colouring) this.paint();
    else this.refresh();
    if (filter) announce(`${filter.title}: ${counted(this.found.size, "unit")}`);
  }

  narrowTo(title, belongs) {
    const { map } = this;
    const result = (unit) => ({ unit, text: map.rules?.[unit][1] ?? map.texts[unit], kind: "" });
    this.narrow({ title, results: map.busiest.filter(belongs).map(result) });
  }

  colour(index) {
    const colourings = colouringsOf(this.map);
    this.colouringIndex = Math.min(index, colourings.length - 1);
    const [name, make] = colourings[this.colouringIndex];
    this.colouring = make();
    this.showsClusters = name === "Clusters";
    const names = colourings.map(([each]) => each);
    choices(byId("colourings"), names, this.colouringIndex, (chosen) => this.colour(chosen));
    fill(byId("scale"), this.colouring.key);
    this.paint();
  }

  paint() {
    this.viewport.show(new Painter(this.map, this.colouring, this.found));
    this.showPanel();
  }

  refresh() {
    this.colour(this.colouringIndex);
  }

  select(unit, closeness) {
    this.viewport.select(unit, closeness);
    this.showPanel();
    if (unit !== null) announce(`Unit ${unit}: ${shorten(this.map.texts[unit] || EMPTY, 80)}`);
  }

  /** Select a unit, and zoom in until it can be read. */
  approach(unit) {
    this.select(
      unit,
      this.viewport.camera.scale < this.map.readingScale ? 1.5 * this.map.readingScale : 0,
    );
  }

  /** Open the first result. */
  accept() {
    const first = this.filter?.results[0];
    if (first) this.approach(first.unit);
    byId("map").focus();
  }

  /** Leave the unit or the chosen units, and say whether there was anything to leave. */
  back() {
    if (this.viewport.selected !== null) this.select(null);
    else if (this.filter && !this.query) this.narrow(null);
    else return false;
    return true;
  }

  showPanel() {
    const [panel, unit] = [byId("panel"), this.viewport.selected];
    const hadFocus = panel.contains(document.activeElement);
    if (unit !== null) fill(panel, this.panel.unitDetails(unit));
    else fill(panel, this.filter ? this.panel.results() : this.panel.overview());
    panel.scrollTop = 0;
    if (hadFocus) panel.querySelector("button")?.focus({ preventScroll: true });
  }
}
