// Draw a map on a canvas. A point (x, y) of the grid is at `scale * x + left`, `scale * y + top`.

const MOST_SHAPES_A_FRAME = 1500;
const BITMAP_PIXELS = 2200;
const SMALLEST_LETTERED_CELL = 40;

class Painter {
  constructor(map, colouring, found) {
    Object.assign(this, { map, colouring, found });
    this.theme = Object.fromEntries(
      ["ink", "paper", "stage", "rule", "accent", "found"].map((name) => [name, themed(name)]),
    );
    this.tags = found || !colouring.tags ? this.prototypeTags() : colouring.tags;
  }

  prototypeTags() {
    const { map, found } = this;
    const units = map.busiest.filter((unit) => map.texts[unit] && (!found || found.has(unit)));
    return units.slice(0, 3000).map((unit) => [unit, map.texts[unit]]);
  }

  draw(context, camera, width, height) {
    const { scale, left, top } = camera;
    const isSeen = (unit) => {
      const [x, y] = this.place(unit, camera);
      return x > -scale && x < width + scale && y > -scale && y < height + scale;
    };
    const units = this.map.busiest.filter(isSeen);
    context.save();
    context.transform(scale, 0, 0, scale, left, top);
    if (units.length > MOST_SHAPES_A_FRAME) this.drawBitmap(context);
    else this.drawShapes(context, units, scale);
    context.restore();
    context.textAlign = "center";
    if (scale >= SMALLEST_LETTERED_CELL)
      units.forEach((unit) => this.letter(context, unit, camera));
    else
      this.drawTags(
        context,
        this.tags.filter(([unit]) => isSeen(unit)),
        camera,
      );
  }

  place(unit, { scale, left, top }) {
    const [x, y] = this.map.positions[unit];
    return [scale * x + left, scale * y + top];
  }

  /** Many units are drawn once, and from then on copied. */
  drawBitmap(context) {
    const [width, height] = this.map.extent.map((side) => side + 2);
    if (!this.bitmap) {
      const scale = Math.max(BITMAP_PIXELS / Math.max(width, height), 1 / 8);
      const size = { width: Math.ceil(width * scale), height: Math.ceil(height * scale) };
      this.bitmap = element("canvas", size);
      const own = this.bitmap.getContext("2d");
      own.scale(size.width / width, size.height / height);
      own.translate(1, 1);
      this.drawShapes(own, this.map.busiest, scale);
    }
    context.drawImage(this.bitmap, -1, -1, width, height);
  }

  drawShapes(context, units, scale) {
    const { map, colouring, found, theme } = this;
    const pixel = 1 / scale;
    const size = colouring.wallWidth > pixel * 4 || scale < 24 ? 1 + pixel : 1 - pixel;
    for (const unit of units) {
      context.fillStyle = this.face(unit);
      this.trace(context, unit, size);
      context.fill();
    }
    if (colouring.walls) {
      context.globalAlpha = found ? 0.25 : 1;
      context.lineWidth = Math.max(colouring.wallWidth, 1.2 * pixel);
      context.lineCap = "round";
      for (const unit of units) map.ownEdges[unit].forEach((edge) => this.drawWall(context, edge));
      context.globalAlpha = 1;
    }
    context.strokeStyle = theme.found;
    context.lineWidth = Math.max(0.04, 2 * pixel);
    for (const unit of found ? units.filter((unit) => found.has(unit)) : []) {
      this.trace(context, unit, 0.94);
      context.stroke();
    }
  }

  face(unit) {
    const colour = this.colouring.faces[unit];
    return this.found && !this.found.has(unit) ? mix(colour, this.theme.stage, 0.78) : colour;
  }

  trace(context, unit, size) {
    const [x, y] = this.map.positions[unit];
    context.beginPath();
    for (const [dx, dy] of this.map.outline) context.lineTo(x + size * dx, y + size * dy);
    context.closePath();
  }

  drawWall(context, edge) {
    const { map, colouring } = this;
    if (!colouring.walls[edge]) return;
    const [[x1, y1], [x2, y2]] = map.edges[edge].map((unit) => map.positions[unit]);
    const half = Math.tan(Math.PI / map.outline.length) / 2 - colouring.wallWidth / 4;
    const [x, y, dx, dy] = [(x1 + x2) / 2, (y1 + y2) / 2, (y1 - y2) * half, (x2 - x1) * half];
    context.strokeStyle = colouring.walls[edge];
    context.beginPath();
    context.moveTo(x - dx, y - dy);
    context.lineTo(x + dx, y + dy);
    context.stroke();
  }

  /** Ring a unit, never so narrowly that the ring cannot be seen. */
  ring(context, unit, { scale, left, top }, colour, pixels) {
    context.save();
    context.transform(scale, 0, 0, scale, left, top);
    this.trace(context, unit, Math.max(1, 14 / scale));
    for (const [style, width] of [
      [this.theme.paper, pixels + 3],
      [colour, pixels],
    ]) {
      Object.assign(context, { strokeStyle: style, lineWidth: width / scale, lineJoin: "round" });
      context.stroke();
    }
    context.restore();
  }

  /** Write a unit's text in its cell, with a caption and its class shares where there is room. */
  letter(context, unit, camera) {
    const { map, colouring } = this;
    const [[x, y], { scale }] = [this.place(unit, camera), camera];
    const className = map.rules ? "" : map.classes.names[map.classes.units[unit]];
    const caption = scale >= 58 ? (colouring.captions?.[unit] ?? className) : "";
    const opacity = this.found && !this.found.has(unit) ? 0.35 : 1;
    const write = (text, middle, height, largest) => {
      const { lines, size } = fitter.fit(text, scale, height, largest);
      context.font = `${size}px ${FONT_FAMILY}`;
      lines.forEach((line, index) => {
        const drop = (index - (lines.length - 1) / 2) * 1.1 * size + 0.35 * size;
        context.fillText(line, x, y + middle * scale + drop);
      });
    };
    Object.assign(context, { fillStyle: inkOn(this.face(unit)), globalAlpha: opacity });
    write(map.texts[unit], caption ? -0.1 : 0, caption ? 0.52 : 0.7, 0.2);
    context.globalAlpha = 0.72 * opacity;
    if (caption) write(caption, 0.24, 0.18, 0.13);
    context.globalAlpha = opacity;
    if (caption && colouring.hasShareBars)
      this.drawShares(context, unit, x, y + 0.34 * scale, scale);
    context.globalAlpha = 1;
  }

  drawShares(context, unit, x, y, scale) {
    const votes = this.map.classHits[unit];
    const [width, total] = [0.42 * scale, sum(votes.map(([, weight]) => weight))];
    let start = x - width / 2;
    for (const [index, weight] of votes) {
      context.fillStyle = category(index);
      context.fillRect(start, y, (width * weight) / total, 0.05 * scale);
      start += (width * weight) / total;
    }
  }

  /** Write as many tags as stand apart, the first before the others. */
  drawTags(context, tags, camera) {
    const [gapX, gapY] = tags.length > 60 ? [36, 54] : [6, 20];
    const placed = [];
    for (const [unit, text] of tags) {
      const [x, y] = this.place(unit, camera);
      const isNear = (tag, reach) =>
        Math.abs(tag.y - y) < gapY && Math.abs(tag.x - x) < tag.reach + reach + gapX;
      if (placed.some((tag) => isNear(tag, 0))) continue;
      const short = shorten(text, 22);
      const reach = 6 * fitter.ems(short) + 4;
      if (!placed.some((tag) => isNear(tag, reach))) placed.push({ x, y, reach, short });
    }
    context.font = `12px ${FONT_FAMILY}`;
    const rise = this.found ? 12 + camera.scale / 2 : 0;
    for (const { x, y, reach, short } of placed) {
      context.fillStyle = `${this.theme.paper}e0`;
      context.beginPath();
      context.roundRect(x - reach, y - rise - 9, 2 * reach, 18, 4);
      context.fill();
      context.fillStyle = this.theme.ink;
      context.fillText(short, x, y - rise + 4);
    }
  }
}
