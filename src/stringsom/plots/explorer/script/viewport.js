// The canvas: its camera, and what the mouse, touch and keyboard do to it.

const ZOOM_STEP = 1.5;
const SETTLING_MILLISECONDS = 200;
const LARGEST_CELL = 260;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

class Viewport {
  /** `onSelect(unit, isStep)` hears a choice, perhaps null. `describe(unit)` is a tooltip. */
  constructor(canvas, onSelect, describe) {
    Object.assign(this, { canvas, onSelect, describe, selected: null, hovered: null });
    this.pointers = new Map();
    this.cameras = new Map();
    new ResizeObserver(() => (this.isFitted ? this.fit() : this.redraw())).observe(canvas);
    canvas.onpointerdown = (event) => this.press(event);
    canvas.onpointermove = (event) => this.move(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.release(event);
    canvas.onpointerleave = () => this.hover(null);
    canvas.ondblclick = (event) => this.zoom(ZOOM_STEP ** 2, event.offsetX, event.offsetY);
    canvas.onkeydown = (event) => this.walk(event);
    canvas.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
  }

  get size() {
    return [this.canvas.clientWidth, this.canvas.clientHeight];
  }

  get fittingScale() {
    const scales = this.size.map((side, axis) => (side - 24) / (this.map.extent[axis] + 1.2));
    return clamp(Math.min(...scales), 1e-3, 170);
  }

  /** Each map comes back as it was left. */
  show(painter) {
    if (painter.map !== this.map) {
      const { camera, isFitted, selected } = this;
      this.cameras.set(this.map, { camera, isFitted, selected });
      const unseen = { isFitted: true, selected: null };
      Object.assign(this, this.cameras.get(painter.map) ?? unseen, { hovered: null });
    }
    Object.assign(this, { painter, map: painter.map });
    if (this.isFitted) this.fit();
    else this.redraw();
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      if (!this.painter) return;
      this.painter.draw(this.cleared(this.canvas), this.camera, this.size, this.isMoving);
      this.drawRings();
    });
  }

  /** The rings have a canvas of their own, so that pointing at a unit redraws no others. */
  drawRings() {
    const { painter, camera, selected, hovered } = this;
    const context = this.cleared(byId("rings"));
    if (hovered !== null) painter.ring(context, hovered, camera, painter.theme.ink, 1.5);
    if (selected !== null) painter.ring(context, selected, camera, painter.theme.accent, 3.5);
  }

  cleared(canvas) {
    [canvas.width, canvas.height] = this.size.map((side) => side * devicePixelRatio);
    const context = canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    return context;
  }

  /** Put a point of the grid as near the middle as leaves no more of the canvas bare. */
  lookAt(point, scale) {
    const corner = this.size.map((side, axis) => {
      const extent = this.map.extent[axis];
      const margin = Math.min(side / 2 / scale - 1, extent / 2);
      return side / 2 - scale * clamp(point[axis], margin, extent - margin);
    });
    this.moveTo(scale, ...corner);
  }

  /** Some of the map always stays in view. */
  moveTo(scale, ...corner) {
    const [left, top] = corner.map((offset, axis) =>
      clamp(offset, 20 - scale * this.map.extent[axis], this.size[axis] - 20),
    );
    Object.assign(this, { camera: { scale, left, top }, isFitted: false, isMoving: true });
    clearTimeout(this.settling);
    this.settling = setTimeout(() => {
      this.isMoving = false;
      this.redraw();
    }, SETTLING_MILLISECONDS);
    this.redraw();
  }

  fit() {
    const middle = this.map.extent.map((side) => side / 2);
    this.lookAt(middle, this.fittingScale);
    this.isFitted = true;
  }

  pan(dx, dy) {
    this.moveTo(this.camera.scale, this.camera.left + dx, this.camera.top + dy);
  }

  /** Zoom about a pixel: by default the selected unit's, or the middle. */
  zoom(factor, ...pixel) {
    const { scale, left, top } = this.camera;
    const middle = this.size.map((side) => side / 2);
    const usual = this.selected === null ? middle : this.painter.place(this.selected, this.camera);
    const [x, y] = pixel.length ? pixel : usual;
    const change = clamp(scale * factor, 0.7 * this.fittingScale, LARGEST_CELL) / scale;
    this.moveTo(scale * change, x + (left - x) * change, y + (top - y) * change);
  }

  /** Ring a unit, and bring it into view at a scale of at least `closeness`. */
  select(unit, closeness = 0) {
    this.selected = unit;
    this.drawRings();
    if (unit === null) return;
    const place = this.painter.place(unit, this.camera);
    const isHidden = place.some((value, axis) => value < 10 || value > this.size[axis] - 10);
    if (isHidden || this.camera.scale < closeness) {
      this.lookAt(this.map.positions[unit], Math.max(this.camera.scale, closeness));
    }
  }

  choose(unit, isStep = false) {
    this.select(unit);
    this.onSelect(unit, isStep);
  }

  unitAt(pixelX, pixelY, reach = 0.71) {
    const { scale, left, top } = this.camera;
    const [x, y] = [(pixelX - left) / scale, (pixelY - top) / scale];
    let [nearest, least] = [null, reach ** 2];
    this.map.positions.forEach((position, unit) => {
      const square = (position[0] - x) ** 2 + (position[1] - y) ** 2;
      if (square < least) [nearest, least] = [unit, square];
    });
    return nearest;
  }

  press(event) {
    this.canvas.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    this.travel = this.pointers.size > 1 ? Infinity : 0;
  }

  move({ pointerId, offsetX: x, offsetY: y }) {
    if (!this.pointers.has(pointerId)) return this.hover(this.unitAt(x, y), x, y);
    const [lastX, lastY] = this.pointers.get(pointerId);
    const other = [...this.pointers].find(([id]) => id !== pointerId)?.[1];
    this.pointers.set(pointerId, [x, y]);
    this.travel += Math.hypot(x - lastX, y - lastY);
    this.hover(null);
    if (!other) return this.pan(x - lastX, y - lastY);
    const span = (fromX, fromY) => Math.hypot(fromX - other[0], fromY - other[1]) || 1;
    this.zoom(span(x, y) / span(lastX, lastY), ...other);
  }

  release(event) {
    const isClick = this.pointers.delete(event.pointerId) && event.type === "pointerup";
    if (isClick && this.travel < 5) this.choose(this.unitAt(event.offsetX, event.offsetY));
  }

  wheel(event) {
    event.preventDefault();
    this.hover(null);
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
    this.zoom(Math.exp(-clamp(pixels, -300, 300) / 500), event.offsetX, event.offsetY);
  }

  hover(unit, x, y) {
    const tooltip = byId("tooltip");
    tooltip.hidden = unit === null;
    if (unit !== this.hovered) {
      this.hovered = unit;
      if (unit !== null) fill(tooltip, this.describe(unit));
      this.drawRings();
    }
    if (unit === null) return;
    const [width, height] = this.size;
    const left = Math.min(x + 14, width - tooltip.offsetWidth - 4);
    const top = y + 20 + tooltip.offsetHeight > height ? y - 8 - tooltip.offsetHeight : y + 20;
    Object.assign(tooltip.style, { left: 0, top: 0, translate: `${left}px ${top}px` });
  }

  /** Arrows move the selection, or with Shift the map. */
  walk(event) {
    if (!ARROWS[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [dx, dy] = ARROWS[event.key];
    const { columns, rows } = this.map;
    if (event.shiftKey) return this.pan(-80 * dx, -80 * dy);
    if (this.selected === null) {
      return this.choose(this.unitAt(this.size[0] / 2, this.size[1] / 2, Infinity));
    }
    const column = clamp((this.selected % columns) + dx, 0, columns - 1);
    const line = clamp(Math.floor(this.selected / columns) + dy, 0, rows - 1);
    this.choose(column + columns * line, true);
  }
}
