// The tabs, the search box, the theme and the keys that work everywhere.
// Every view has an `element` and `keys`. It can `show` the place, `accept` a search, go `back` a
// level, and take the `focus`.

const searchBox = byId("search");
const mapView = new MapView();
const tabs = new Map(model.maps.map((map) => [map.name, { view: mapView, map }]));
if (model.dictionary) {
  tabs.set("Dictionary", { view: new WordsView() });
  tabs.set("Confusions", { view: new ConfusionsView() });
}
const tabNames = [...tabs.keys()];
let view;

function showPlace() {
  const name = tabs.has(place.tab) ? place.tab : tabNames[0];
  const [tab, focused] = [tabs.get(name), document.activeElement];
  for (const pane of Object.values(panes)) pane.remember();
  if (view && view.element !== tab.view.element) view.element.hidden = true;
  view = tab.view;
  view.element.hidden = false;
  tab.lastPlace = place;
  if (searchBox.value !== (place.find ?? "")) searchBox.value = place.find ?? "";
  fill(byId("source"), `showing ${(tab.map ?? model.dictionary).source}`);
  if (tabs.size > 1) choices(byId("tabs"), tabNames, name, openTab);
  view.show(tab.map);
  const isLost = document.activeElement === document.body || !isShown(document.activeElement);
  if (isLost && focused !== document.body) view.focus();
}

/** A tab opens as it was left. */
function openTab(name) {
  visit(tabs.get(name).lastPlace ?? { tab: name });
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  showPlace();
}

const typingKeys = { Enter: () => view.accept(), Escape: () => view.back() };
const commonKeys = {
  "/": () => searchBox.select(),
  t: () => setTheme(!isDark()),
  Escape: () => view.back(),
};

document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const keys = event.target === searchBox ? typingKeys : { ...commonKeys, ...view.keys };
  if (keys[event.key]) event.preventDefault();
  keys[event.key]?.();
};
searchBox.oninput = () => {
  const isRefining = Boolean(place.find) && !place.unit && !place.word;
  visit({ ...start(), find: searchBox.value }, { replaces: isRefining });
};
byId("theme").onclick = commonKeys.t;

const darkPreference = matchMedia("(prefers-color-scheme: dark)");
darkPreference.onchange = () => setTheme(darkPreference.matches);
setTheme(darkPreference.matches);
