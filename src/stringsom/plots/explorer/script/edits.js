// Edits at unit costs between two arrays of symbols.

const MOST_TABLE_CELLS = 25e6;

/** Fill `row` of an edit table from the row `above`, and return its least entry. */
function fillRow(row, above, symbols, other) {
  let least = (row[0] = above[0] + 1);
  for (let at = 0; at < symbols.length; at++) {
    row[at + 1] = Math.min(above[at] + (symbols[at] !== other), above[at + 1] + 1, row[at] + 1);
    least = Math.min(least, row[at + 1]);
  }
  return least;
}

const firstRow = (symbols) => [...Array(symbols.length + 1).keys()];

/** The number of edits, or Infinity as soon as it must be over `most`. */
function editDistance(symbols, others, most) {
  if (Math.abs(symbols.length - others.length) > most) return Infinity;
  let [row, above] = [firstRow(symbols), firstRow(symbols)];
  for (const other of others) {
    if (fillRow(row, above, symbols, other) > most) return Infinity;
    [row, above] = [above, row];
  }
  return above.at(-1);
}

/** The signs of edit_marks.py for a member and its prototype, or null if they are too long. */
function editMarks(symbols, prototype) {
  if (symbols.length * prototype.length > MOST_TABLE_CELLS) return null;
  const table = [Uint32Array.from(firstRow(symbols))];
  for (const other of prototype) {
    table.push(new Uint32Array(symbols.length + 1));
    fillRow(table.at(-1), table.at(-2), symbols, other);
  }
  const marks = [];
  for (let [row, at] = [prototype.length, symbols.length]; row || at;) {
    const differs = symbols[at - 1] !== prototype[row - 1];
    let mark = "-";
    if (row && at && table[row][at] === table[row - 1][at - 1] + differs)
      mark = differs ? "~" : "=";
    else if (at && table[row][at] === table[row][at - 1] + 1) mark = "+";
    if (mark !== "-") at--;
    if (mark !== "+") row--;
    marks.push(mark);
  }
  return marks.reverse().join("");
}
