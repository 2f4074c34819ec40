// The model, and the pieces that every view is built from. Text enters the page as text nodes only.

const byId = (id) => document.getElementById(id);
const model = JSON.parse(byId("model").textContent);

const EMPTY = "∅";
const ROWS_AT_A_TIME = 60;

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

const sum = (values) => values.reduce((total, value) => total + value, 0);
const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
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

/** Text as searches compare it: without case, accents or repeated spaces. */
function folded(text) {
  const bare = text.normalize("NFD").replace(/[\u0300-\u036f]/g, "");
  return bare.toLowerCase().replace(/\s+/g, " ").trim();
}

const faint = (text) => element("p", { class: "faint" }, text);
const link = (text, onclick) => element("button", { class: "link", onclick }, text);
const heading = (text) => element("h2", { class: text.length > 80 ? "long" : null }, text);
const section = (title, ...content) => element("section", {}, element("h3", {}, title), content);

/** A line of a list: a name, with a colour, a bar, a value and an action where it has them. */
function row({ name, colour, share, value, onclick, isCurrent }) {
  const bar = element("span", { style: { width: `${100 * share}%`, background: colour } });
  return element(
    onclick ? "button" : "div",
    { class: "row", onclick, "aria-current": isCurrent },
    colour && element("span", { class: "swatch", style: { background: colour } }),
    element("span", { class: "name" }, shorten(name || EMPTY, 200)),
    share != null && element("span", { class: "bar" }, bar),
    element("span", { class: "value" }, value),
  );
}

/** What `render` makes of the first items, and a button for more. */
function paged(items, render, count = ROWS_AT_A_TIME) {
  const box = element("div", {}, render(items.slice(0, count)));
  const showMore = () => {
    const longer = paged(items, render, count + 4 * ROWS_AT_A_TIME);
    box.replaceWith(longer);
    longer.tabIndex = -1;
    (longer.querySelector(":scope > .link") ?? longer).focus({ preventScroll: true });
  };
  if (items.length > count) box.append(link(`Show more of ${number(items.length)}`, showMore));
  return box;
}

const rows = (items, describe, count) =>
  paged(items, (some) => some.map((item) => row(describe(item))), count);

/** Buttons in `box`, of which the one at `current` is pressed. */
function choices(box, names, current, choose) {
  const hadFocus = box.contains(document.activeElement);
  const button = (name, index) =>
    element("button", { "aria-pressed": index === current, onclick: () => choose(index) }, name);
  fill(box, names.map(button));
  if (hadFocus) box.children[current].focus();
}

const announce = (text) => fill(byId("announcer"), text);
