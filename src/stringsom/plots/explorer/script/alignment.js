// Members written under their prototype, with their edits marked.
// A member is [text, count, marks, note]. `marks` has a sign for each step under the model's own
// costs, or is null, and the page then aligns it at unit costs.

const EDITS = { "=": null, "~": "replaced", "+": "extra", "-": "missing" };

function symbolsOf(text) {
  if (model.hasTokens) return text ? text.split(" ") : [];
  return [...text.replaceAll(" ", "␣")];
}

/** A member's cells: for each symbol of the prototype and its end, the extra ones before it. */
function slotsOf(text, marks) {
  const symbols = symbolsOf(text).values();
  const slots = [{ extras: [] }];
  for (const mark of marks) {
    const cell = element("td", { class: EDITS[mark] }, mark === "-" ? "–" : symbols.next().value);
    if (mark === "+") {
      slots.at(-1).extras.push(cell);
    } else {
      slots.at(-1).own = cell;
      slots.push({ extras: [] });
    }
  }
  return slots;
}

/** `noteOf(member)` gives the last cell of a row; `isFound(member)` makes a row stand out. */
function alignmentTable(prototype, members, noteOf, isFound) {
  const slotted = members.map((member) => {
    member[2] ??= editMarks(symbolsOf(member[0]), symbolsOf(prototype));
    return member[2] !== null && slotsOf(member[0], member[2]);
  });
  const aligned = slotted.filter(Boolean);
  const symbols = aligned.length ? symbolsOf(prototype) : [];
  const gaps = [...symbols, null].map((_, at) =>
    largest(aligned.map((row) => row[at].extras.length)),
  );
  const blanks = (tag, count) => Array.from({ length: count }, () => element(tag));
  const header = gaps.map((gap, at) => [
    blanks("th", gap),
    symbols[at] && element("th", {}, symbols[at]),
  ]);
  const padded = ({ extras, own }, at) => [extras, blanks("td", gaps[at] - extras.length), own];
  const unmarked = (text) =>
    element(
      "td",
      { class: "plain", colspan: sum(gaps) + symbols.length || 1 },
      element("em", {}, "Too long to mark: "),
      shorten(text, 2000),
    );
  const lines = members.map((member, index) =>
    element(
      "tr",
      { class: isFound(member) ? "found" : null },
      countCell(member[1]),
      slotted[index] ? slotted[index].map(padded) : unmarked(member[0]),
      noteOf(member),
    ),
  );
  const top = element("tr", {}, element("td"), header);
  return scroller(element("table", { class: "members alignment" }, top, lines));
}

const noteCell = (text, style = "") =>
  element("td", { class: `note ${style}` }, text && shorten(text, 24));

function editKey() {
  const names = Object.values(EDITS).filter(Boolean);
  const samples = names.map((name) => element("span", { class: name }, name));
  return element("p", { class: "key" }, samples);
}

const memberTable = states ? stripTable : alignmentTable;

/** Say so if the members that the page holds come to less than `total`. */
function leftOutNote(members, total) {
  const leftOut = total - sum(members.map(([, count]) => count));
  return leftOut > 1e-6 * total && faint(`${number(leftOut)} rarer ones are not in this page.`);
}
