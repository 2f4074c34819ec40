// A map and its panel, as the place has them: the colouring, the pick and the open unit.

class MapView {
  element = byId("map-view");

  constructor() {
    this.viewport = new Viewport(
      byId("map"),
      (unit, isStep) => go({ unit }, { replaces: isStep }),
      (unit) => unitTip(this.map, unit),
    );
    this.keys = {
      "+": () => this.viewport.zoom(ZOOM_STEP),
      "=": () => this.viewport.zoom(ZOOM_STEP),
      "-": () => this.viewport.zoom(1 / ZOOM_STEP),
      0: () => this.viewport.fit(),
      c: () => this.nextColouring(),
    };
    byId("zoom-in").onclick = this.keys["+"];
    byId("zoom-out").onclick = this.keys["-"];
    byId("zoom-fit").onclick = this.keys[0];
  }

  show(map) {
    this.map = prepare(map);
    const colourings = colouringsOf(map);
    this.colours = [...colourings.keys()];
    this.colour = colourings.has(place.colour) ? place.colour : this.colours[0];
    const colouredBy = JSON.stringify([map.name, this.colour, isDark(), place.state]);
    const pickedBy = JSON.stringify([map.name, ...PICKING_PARTS.map((part) => place[part])]);
    const [isRecoloured, isRepicked] = [colouredBy !== this.colouredBy, pickedBy !== this.pickedBy];
    Object.assign(this, { colouredBy, pickedBy });
    if (isRecoloured) this.recolour(colourings.get(this.colour)());
    if (isRepicked) this.repick(pickOf(map));
    if (isRecoloured || isRepicked)
      this.viewport.show(new Painter(map, this.colouring, this.found));
    this.select(indexIn(map.hits, place.unit));
    this.showPanel();
  }

  recolour(colouring) {
    this.colouring = colouring;
    choices(byId("colourings"), this.colours, this.colour, (name) => this.colourBy(name));
    fill(byId("scale"), colouring.key);
    if (states) this.showLegend();
  }

  /** The same buttons stay, so that the one that was pressed keeps the focus. */
  showLegend() {
    const choose = (state) => visit({ ...start(), state: state === place.state ? null : state });
    if (!byId("legend").firstChild) fill(byId("legend"), stateKey(choose));
    const buttons = byId("legend").querySelectorAll("button");
    buttons.forEach((button, index) => (button.ariaPressed = states.keys[index] === place.state));
  }

  colourBy(colour) {
    go({ colour }, { replaces: true });
  }

  nextColouring() {
    this.colourBy(this.colours[this.colours.indexOf(this.colour) + 1] ?? this.colours[0]);
  }

  repick(pick) {
    this.pick = pick;
    this.found = pick && new Map(pick.results.map(({ unit, caption }) => [unit, caption]));
    if (pick) announce(`${pick.title}: ${counted(this.found.size, "unit")}`);
  }

  /** A unit that was not chosen on the map itself is brought near enough to be read. */
  select(unit) {
    const { map, viewport } = this;
    const isFar = viewport.camera.scale < map.readingScale;
    if (unit !== viewport.selected) viewport.select(unit, isFar ? 1.5 * map.readingScale : 0);
    if (unit !== null) announce(`Unit ${unit}: ${shorten(titleOf(map, unit), 80)}`);
  }

  showPanel() {
    const { map, pick, pickedBy } = this;
    const [unit, showsClusters] = [this.viewport.selected, this.colour === "Clusters"];
    if (unit !== null) panes.panel.show([pickedBy, unit], () => unitDetails(map, unit, pick));
    else if (pick) panes.panel.show([pickedBy], () => pickDetails(map, pick, this.found));
    else panes.panel.show([map.name, showsClusters], () => overview(map, showsClusters));
  }

  /** Open the first result. */
  accept() {
    if (this.pick?.results.length) go({ unit: this.pick.results[0].unit });
    byId("map").focus();
  }

  back() {
    if (this.viewport.selected !== null) go({ unit: null });
    else visit(start());
  }

  focus() {
    panes.panel.focus();
  }
}
