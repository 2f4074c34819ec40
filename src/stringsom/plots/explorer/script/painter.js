// Draw a map on a canvas. A point (x, y) of the grid is at `scale * x + left`, `scale * y + top`.

const MOST_SHAPES = { moving: 400, still: 2000 };
const MOST_TRIED_TAGS = 1000;
const BITMAP_PIXELS = 2000;
const VEIL = 0.75;
const STRIP = { width: 0.86, rise: 0.27, height: 0.39 };

class Painter {
  /** `found` maps each unit to pick out to a caption or to nothing. Without it all units show. */
  constructor(map, colouring, found) {
    Object.assign(this, { map, colouring, found });
    const names = ["ink", "paper", "stage", "accent", "found"];
    this.theme = Object.fromEntries(names.map((name) => [name, themed(name)]));
    const groups = !found && colouring.groups;
    const candidates = [...(groups ? groups.landmarks : []), ...map.busiest];
    const textOf = (unit) => !states && map.texts[unit];
    this.tagOf = groups ? (unit) => groups.names[groups.units[unit]] : textOf;
    this.tagged = candidates.filter((unit) => this.tagOf(unit) && (!found || found.has(unit)));
  }

  draw(context, camera, [width, height], isMoving) {
    const { scale, left, top } = camera;
    const isSeen = (unit) => {
      const [x, y] = this.place(unit, camera);
      return x > -scale && x < width + scale && y > -scale && y < height + scale;
    };
    const isFound = (unit) => this.found.has(unit);
    const units = this.map.busiest.filter(isSeen);
    const isLarge = this.map.busiest.length > MOST_SHAPES.still;
    const most = isMoving && isLarge ? MOST_SHAPES.moving : MOST_SHAPES.still;
    context.save();
    context.transform(scale, 0, 0, scale, left, top);
    if (units.length > most) this.drawBitmap(context);
    else this.drawShapes(context, units, scale);
    if (this.found) this.pickOut(context, units.filter(isFound), scale);
    context.restore();
    context.textAlign = "center";
    if (scale >= this.map.readingScale) units.forEach((unit) => this.letter(context, unit, camera));
    else this.drawTags(context, this.tagged.filter(isSeen), camera, [width, height]);
  }

  place(unit, { scale, left, top }) {
    const position = this.map.positions[unit];
    return [scale * position[0] + left, scale * position[1] + top];
  }

  /** Many units are drawn once for each colouring, and from then on copied. */
  drawBitmap(context) {
    const [width, height] = this.map.extent.map((side) => side + 2);
    if (!this.colouring.bitmap) {
      const scale = Math.max(BITMAP_PIXELS / Math.max(width, height), 1 / 8);
      const size = { width: Math.ceil(width * scale), height: Math.ceil(height * scale) };
      this.colouring.bitmap = element("canvas", size);
      const own = this.colouring.bitmap.getContext("2d");
      own.scale(size.width / width, size.height / height);
      own.translate(1, 1);
      this.drawShapes(own, this.map.busiest, scale);
    }
    context.drawImage(this.colouring.bitmap, -1, -1, width, height);
  }

  drawShapes(context, units, scale) {
    const { faces, walls, wallWidth = 0 } = this.colouring;
    const pixel = 1 / scale;
    const hasSeams = scale >= 24 && wallWidth < 0.1;
    for (const unit of units) {
      context.fillStyle = faces[unit];
      this.trace(context, unit, hasSeams ? 1 - pixel : 1 + pixel);
      context.fill();
    }
    for (const edge of walls ? units.flatMap((unit) => this.map.ownEdges[unit]) : []) {
      if (!walls[edge]) continue;
      context.fillStyle = walls[edge];
      this.traceWall(context, edge, Math.max(wallWidth, 1.2 * pixel));
      context.fill();
    }
    for (const unit of units) this.drawStrip(context, unit, scale);
  }

  /** From afar, strips would hide any colouring but their own. */
  drawStrip(context, unit, scale) {
    const { map, colouring } = this;
    if (!states || (scale < map.readingScale && !colouring.hasStrips)) return;
    const [x, y] = map.positions[unit];
    const box = [x - STRIP.width / 2, y - STRIP.rise, STRIP.width, STRIP.height];
    paintStrip(context, spellsOf(map.texts[unit]), states.length, box, 0.5 / scale);
  }

  /** Veil the map, and draw these units again over the veil: if they are many, as plain squares. */
  pickOut(context, units, scale) {
    const { map, theme } = this;
    Object.assign(context, { fillStyle: theme.stage, globalAlpha: VEIL });
    context.fillRect(-1, -1, map.extent[0] + 2, map.extent[1] + 2);
    Object.assign(context, { fillStyle: theme.found, strokeStyle: theme.found, globalAlpha: 1 });
    context.lineWidth = Math.max(0.04, 2 / scale);
    for (const unit of units) {
      if (units.length > MOST_SHAPES.moving && scale < map.readingScale) {
        context.fillRect(map.positions[unit][0] - 0.25, map.positions[unit][1] - 0.25, 0.5, 0.5);
      } else {
        context.fillStyle = this.colouring.faces[unit];
        this.trace(context, unit, 0.94);
        context.fill();
        context.stroke();
        this.drawStrip(context, unit, scale);
      }
    }
  }

  trace(context, unit, size) {
    const [x, y] = this.map.positions[unit];
    context.beginPath();
    for (const [dx, dy] of this.map.outline) context.lineTo(x + size * dx, y + size * dy);
    context.closePath();
  }

  /** A long hexagon on the border of two units, whose points meet those of the next walls. */
  traceWall(context, edge, width) {
    const { edges, positions, outline } = this.map;
    const [[x1, y1], [x2, y2]] = edges[edge].map((unit) => positions[unit]);
    const half = Math.tan(Math.PI / outline.length) / 2;
    const corner = (along, across) =>
      context.lineTo(
        (x1 + x2) / 2 + along * half * (y1 - y2) + (across * (x2 - x1)) / 2,
        (y1 + y2) / 2 + along * half * (x2 - x1) + (across * (y2 - y1)) / 2,
      );
    context.beginPath();
    for (const side of [1, -1]) {
      corner(side, 0);
      corner(side * (1 - width), side * width);
      corner(side * (width - 1), side * width);
    }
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

  /** Write a unit's text in its cell, with its class shares and, where there is room, a caption. */
  letter(context, unit, camera) {
    const { map, colouring, found } = this;
    const [[x, y], { scale }] = [this.place(unit, camera), camera];
    const className = map.rules ? "" : map.classes.names[map.classes.units[unit]];
    const caption =
      scale >= CAPTION_SCALE && (found?.get(unit) ?? colouring.captions?.[unit] ?? className);
    const isVeiled = found && !found.has(unit);
    const write = ({ lines, size, width }, middle) => {
      context.font = `${size}px ${FONT_FAMILY}`;
      lines.forEach((line, index) => {
        const drop = (index - (lines.length - 1) / 2) * 1.1 * size + 0.35 * size;
        context.fillText(line, x, y + middle * scale + drop, width);
      });
    };
    context.fillStyle = isVeiled ? this.theme.ink : inkOn(colouring.faces[unit]);
    context.globalAlpha = isVeiled ? 0.4 : 1;
    const [height, middle] = caption ? [0.54, -0.12] : [0.7, 0];
    if (!states) write(fitter.fit(map.texts[unit], scale, height, 0.2), middle);
    if (caption) write(fitter.fit(caption, scale, 0.19, 0.13), 0.22);
    if (colouring.hasShareBars && map.classHits[unit].length > 1)
      this.drawShares(context, unit, x, y + 0.32 * scale, scale);
    context.globalAlpha = 1;
  }

  drawShares(context, unit, x, y, scale) {
    const votes = this.map.classHits[unit];
    const [width, total] = [0.44 * scale, weightOf(votes)];
    let start = x - width / 2;
    for (const [index, weight] of votes) {
      context.fillStyle = category(index);
      context.fillRect(start, y, (width * weight) / total, 0.07 * scale);
      start += (width * weight) / total;
    }
  }

  /** Tag as many of the units as stand apart, the first before the others, and no text twice. */
  drawTags(context, units, camera, [width, height]) {
    const [gapX, gapY] = units.length > 60 ? [24, 44] : [6, 20];
    const [placed, written] = [[], new Set()];
    for (const unit of units.slice(0, MOST_TRIED_TAGS)) {
      const [[x, y], text] = [this.place(unit, camera), this.tagOf(unit)];
      const inside = (reach) => clamp(x, reach, width - reach);
      const overlaps = (reach) =>
        placed.some(
          (tag) =>
            Math.abs(tag.y - y) < gapY &&
            Math.abs(tag.x - inside(reach)) < tag.reach + reach + gapX,
        );
      if (written.has(text) || overlaps(0)) continue;
      const short = shorten(text, 22);
      const reach = 6 * fitter.ems(short) + 4;
      if (overlaps(reach)) continue;
      placed.push({ x: inside(reach), y, reach, short });
      written.add(text);
    }
    context.font = `12px ${FONT_FAMILY}`;
    const rise = this.found ? 12 + camera.scale / 2 : 0;
    for (const tag of placed) {
      const y = clamp(tag.y < rise + 9 ? tag.y + rise : tag.y - rise, 9, height - 9);
      context.fillStyle = `${this.theme.paper}e0`;
      context.beginPath();
      context.roundRect(tag.x - tag.reach, y - 9, 2 * tag.reach, 18, 4);
      context.fill();
      context.fillStyle = this.theme.ink;
      context.fillText(tag.short, tag.x, y + 4);
    }
  }
}
