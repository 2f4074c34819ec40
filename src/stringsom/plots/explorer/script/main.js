// The tabs, the search box, the theme and the keys that work everywhere.
// Every view has an `element` and `keys`, and can `search`, `refresh`, `accept` and go `back`.

const searchBox = byId("search");
const mapView = new MapView();
const tabs = model.maps.map((map) => ({ name: map.name, view: mapView, map }));
if (model.dictionary) {
  tabs.push({ name: "Dictionary", view: new WordsView() });
  tabs.push({ name: "Confusions", view: new ConfusionsView() });
}
let view;

function openTab(index) {
  if (view) view.element.hidden = true;
  view = tabs[index].view;
  view.element.hidden = false;
  if (tabs.length > 1)
    choices(
      byId("tabs"),
      tabs.map(({ name }) => name),
      index,
      openTab,
    );
  if (tabs[index].map) view.open(tabs[index].map);
  search();
}

function search() {
  view.search(folded(searchBox.value));
}

function goBack() {
  if (view.back() || !searchBox.value) return;
  searchBox.value = "";
  search();
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  view?.refresh();
}

const commonKeys = { "/": () => searchBox.select(), t: () => setTheme(!isDark()), Escape: goBack };

document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const typingKeys = { Enter: () => view.accept(), Escape: goBack };
  const action = (event.target === searchBox ? typingKeys : { ...commonKeys, ...view.keys })[
    event.key
  ];
  if (action) event.preventDefault();
  action?.();
};
searchBox.oninput = search;
byId("theme").onclick = commonKeys.t;

const darkPreference = matchMedia("(prefers-color-scheme: dark)");
darkPreference.onchange = () => setTheme(darkPreference.matches);
setTheme(darkPreference.matches);
openTab(0);
