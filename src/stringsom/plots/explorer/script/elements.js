// The model, and the pieces that every view is built from. Text enters the page as text nodes only.

const byId = (id) => document.getElementById(id);
const model = JSON.parse(byId("model").textContent);

const EMPTY = "∅";
const ROWS_AT_A_TIME = 60;
const LONG_HEADING = model.states ? 30 : 80;

function element(tag, { style, ...attributes } = {}, ...children) {
  const node = document.createElement(tag);
  Object.assign(node.style, style);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value != null) node.setAttribute(name, value);
  }
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

const isShown = (node) => node.getClientRects().length > 0;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const counted = (count, noun, plural = `${noun}s`) =>
  `${number(count)} ${count === 1 ? noun : plural}`;
const dotted = (...facts) => facts.filter(Boolean).join(" · ");
const shorten = (text, length) => cut([...text], length);

const FEW_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const number = (value) => (value < 100 ? FEW_DIGITS : WHOLE).format(value);

function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  return `${(100 * share).toFixed(share > 0 && share < 0.095 ? 1 : 0)}%`;
}

function cut(characters, length) {
  if (characters.length <= length) return characters.join("");
  const tail = Math.floor((length - 1) * 0.4);
  const kept = [...characters.slice(0, length - 1 - tail), "…"];
  return kept.concat(characters.slice(characters.length - tail)).join("");
}

const faint = (text) => element("p", { class: "faint" }, text);
const link = (text, onclick) => element("button", { class: "link", onclick }, text);
const heading = (text) =>
  element("h2", { class: text.length > LONG_HEADING ? "long" : null }, text);
const section = (title, ...content) => element("section", {}, element("h3", {}, title), content);
const columns = (...content) => element("div", { class: "columns" }, content);

const scroller = (content) => element("div", { class: "scroller" }, content);
const swatch = (background) => element("span", { class: "swatch", style: { background } });

const definition = ([name, value]) => [element("dt", {}, name), element("dd", {}, value)];
const definitions = (pairs) => element("dl", {}, pairs.map(definition));

/** A line of a list: a name or a picture, and any note, colour, bar, value and action. */
function row({ name, note, colour, share, value, onclick }) {
  const bar = element("span", { style: { width: `${100 * share}%`, background: colour } });
  const small = note && element("small", {}, shorten(note, 100));
  const shown = name instanceof Node ? name : shorten(name || EMPTY, 200);
  return element(
    onclick ? "button" : "div",
    { class: "row", onclick },
    colour && swatch(colour),
    element("span", { class: "name" }, shown, small),
    share != null && element("span", { class: "bar" }, bar),
    element("span", { class: "value" }, value),
  );
}

/** What `render` makes of the first items, and a button for more. It can `unfold` further. */
function paged(items, render, count = ROWS_AT_A_TIME) {
  const box = element("div", { class: "paged", tabindex: -1 });
  const showMore = () => {
    const firstNew = count;
    box.unfold(count + 4 * ROWS_AT_A_TIME);
    (box.querySelectorAll("button.row")[firstNew] ?? box).focus({ preventScroll: true });
  };
  box.unfold = (wanted) => {
    count = wanted;
    const rest = items.length - count;
    const more = rest > 0 && link(`Show more (${number(rest)} left)`, showMore);
    return fill(box, render(items.slice(0, count)), more);
  };
  return box.unfold(count);
}

const rows = (items, describe, count) =>
  paged(items, (some) => some.map((item) => row(describe(item))), count);

/** Buttons in `box`, with the `current` one pressed. They stay if they can, to keep the focus. */
function choices(box, names, current, choose) {
  const buttons = () => names.map((name) => element("button", {}, name));
  if (box.textContent !== names.join("")) fill(box, buttons());
  names.forEach((name, index) => {
    const state = { ariaPressed: name === current, onclick: () => choose(name) };
    Object.assign(box.children[index], state);
  });
  const pressed = box.children[names.indexOf(current)];
  box.scrollLeft =
    pressed.offsetLeft - box.offsetLeft - (box.clientWidth - pressed.offsetWidth) / 2;
}

const announce = (text) => fill(byId("announcer"), text);
