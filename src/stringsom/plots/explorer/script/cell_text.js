// Wrap, shrink, condense and at last shorten a text until it fits its cell.

const FONT_FAMILY = getComputedStyle(document.body).fontFamily;
const SMALLEST_FONT = 9;
const CAPTION_SCALE = 54;
const CELL_SHARE = 0.88;
const MOST_CONDENSED = 0.7;

class TextFitter {
  context = element("canvas").getContext("2d");
  fitted = new Map();
  widths = new Map();

  /** The {lines, size, width} that keep most of `text`; `height` and `largest` are in cells. */
  fit(text, scale, height, largest) {
    const cell = 2 * Math.floor(scale / 2);
    const key = `${cell} ${height} ${text}`;
    if (!this.fitted.has(key)) {
      if (this.fitted.size > 50000) this.fitted.clear();
      const size = clamp(Math.round(largest * cell), SMALLEST_FONT, 100 * largest);
      const width = CELL_SHARE * cell;
      this.fitted.set(key, { ...this.fitInBox(text, width, height * cell, size), width });
    }
    return this.fitted.get(key);
  }

  /** The size of cell from which on most words of these texts can be written whole. */
  readingScale(texts) {
    const wordsOf = (text) => shorten(text, 40).split(" ");
    const widths = texts.map((text) => largest(wordsOf(text).map((word) => this.ems(word))));
    const typical = widths.sort((a, b) => a - b)[Math.floor(0.6 * widths.length)];
    return clamp((typical * SMALLEST_FONT) / CELL_SHARE, 36, CAPTION_SCALE);
  }

  fitInBox(text, width, height, largest) {
    const attempt = (pieces, joiner, size, room = width) => {
      const lines = this.wrap(pieces, joiner, room / size);
      const isNarrow = lines.every((line) => this.ems(line) * size <= room);
      if (!isNarrow || lines.length * 1.1 * size > height) return null;
      const narrower = [0.6, 0.7, 0.8, 0.9].map((part) =>
        this.wrap(pieces, joiner, (part * room) / size),
      );
      return { lines: narrower.find((even) => even.length === lines.length) ?? lines, size };
    };
    const characters = [...shorten(text, 400)];
    const words = characters.join("").split(" ");
    for (let size = largest; size >= SMALLEST_FONT; size--) {
      const whole = attempt(words, " ", size);
      if (whole) return whole;
    }
    const condensed = attempt(words, " ", SMALLEST_FONT, width / MOST_CONDENSED);
    if (condensed) return condensed;
    const size = clamp(Math.round(largest * 0.6), SMALLEST_FONT, 12);
    const lineCount = characters.length * 0.55 * size < 1.6 * width ? 1 : height / size / 1.1;
    const most = Math.ceil((Math.floor(lineCount) * width) / size / 0.45);
    for (let length = Math.min(characters.length, most); length > 0; length--) {
      const short = cut(characters, length);
      const part = attempt(short.split(" "), " ", size) || attempt([...short], "", size);
      if (part && part.lines.length <= lineCount) return part;
    }
    return { lines: [], size };
  }

  wrap(pieces, joiner, room) {
    const lines = [];
    let used = Infinity;
    for (const piece of pieces) {
      used += this.ems(joiner + piece);
      if (used <= room) {
        lines[lines.length - 1] += joiner + piece;
      } else {
        lines.push(piece);
        used = this.ems(piece);
      }
    }
    return lines;
  }

  ems(text) {
    let total = 0;
    for (const character of text) {
      if (!this.widths.has(character)) {
        this.context.font = `100px ${FONT_FAMILY}`;
        this.widths.set(character, this.context.measureText(character).width / 100);
      }
      total += this.widths.get(character);
    }
    return total;
  }
}

const fitter = new TextFitter();
