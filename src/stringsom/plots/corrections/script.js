const form = document.getElementById("controls");
const controls = form.elements;

// Case and accents are set aside in a search. Some letters, such as ł, have no accent to take off.
const STROKED = { ł: "l", ø: "o", đ: "d", ı: "i" };
const folded = (text) =>
  text
    .toLowerCase()
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .replace(/[łøđı]/g, (letter) => STROKED[letter]);

const lines = [...document.querySelectorAll(".line")].map((element) => {
  const side = (tag) =>
    [...element.lastChild.childNodes].map((node) => (node.querySelector?.(tag) ?? node).textContent).join("");
  const changes = [...element.querySelectorAll(".change")].map((change) => ({
    element: change,
    heard: change.firstChild.textContent,
    ...JSON.parse(change.dataset.details),
  }));
  return { element, changes, searched: folded(`${side("del")}\n${side("ins")}`) };
});
const changes = lines.flatMap((line) => line.changes);
let visible = changes;
let selected;

function update() {
  const minimum = controls.minimum.value / 100;
  const query = folded(controls.search.value.trim());
  document.body.dataset.view = controls.view.value;
  visible = [];
  for (const line of lines) {
    const made = line.changes.filter((change) => change.confidence >= minimum);
    for (const change of line.changes) change.element.classList.toggle("unmade", change.confidence < minimum);
    line.element.hidden = !line.searched.includes(query) || (controls.changed.checked && !made.length);
    if (!line.element.hidden) visible.push(...made);
  }
  controls.level.value = `${controls.minimum.value}%`;
  controls.shown.value =
    visible.length < changes.length
      ? `${visible.length.toLocaleString("en")} of ${changes.length.toLocaleString("en")} changes`
      : "";
  selected?.element.scrollIntoView({ block: "nearest" });
}

function reading([text, probability, percent], heard) {
  const item = document.createElement("li");
  const [word, share] = [document.createElement("bdi"), document.createElement("span")];
  word.textContent = text || "(nothing)";
  share.textContent = text === heard ? `as heard, ${percent}` : percent;
  item.style.setProperty("--share", probability);
  item.append(word, share);
  return item;
}

function select(change) {
  selected?.element.classList.remove("selected");
  selected = change;
  document.getElementById("details").hidden = !change;
  if (!change) return;
  change.element.classList.add("selected");
  document.getElementById("readings").replaceChildren(...change.readings.map((own) => reading(own, change.heard)));
  document.getElementById("source").textContent = `Proposed from ${change.source}.`;
}

function step(by) {
  const at = visible.indexOf(selected);
  const next = visible.at(at < 0 ? Math.min(by, 0) : (at + by) % visible.length);
  next?.element.focus({ preventScroll: true });
  next?.element.scrollIntoView({ block: "center" });
  select(next);
}

for (const change of changes) change.element.addEventListener("focus", () => select(change));
for (const button of document.querySelectorAll("#commonest button")) {
  button.addEventListener("click", () => {
    const heard = button.firstChild.textContent;
    controls.search.value = controls.search.value === heard ? "" : heard;
    update();
  });
}
form.addEventListener("input", update);
form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("keydown", (event) => {
  if (event.target === controls.search || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "n") step(1);
  if (event.key === "p") step(-1);
  if (event.key === "Escape") select(undefined);
});
