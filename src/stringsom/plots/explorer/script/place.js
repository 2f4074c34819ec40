// Where the reader is, as a few named texts such as {tab, find, unit}. The address holds them, so
// that a reload, Back and a link all lead there. Views draw the place, and change it with `go`.

// A page in a frame, as in a notebook, leaves its host's history alone.
const HAS_ADDRESS = window === top;
// Browsers refuse to rewrite an address as often as a held key repeats.
const REWRITING_MILLISECONDS = 100;

const placeInAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

let place = placeInAddress();
let rewriting;

function writeAddress(method) {
  if (HAS_ADDRESS) history[method](null, "", `#${new URLSearchParams(place)}`);
}

/** Move to a place. One that `replaces` the last is no step for Back to undo. */
function visit(next, { replaces = false } = {}) {
  const parts = Object.entries(next).filter(([, value]) => value != null && value !== "");
  const address = new URLSearchParams(parts);
  if (`${address}` === `${new URLSearchParams(place)}`) return;
  clearTimeout(rewriting);
  if (replaces) rewriting = setTimeout(writeAddress, REWRITING_MILLISECONDS, "replaceState");
  else writeAddress("replaceState");
  place = Object.fromEntries(address);
  if (!replaces) writeAddress("pushState");
  showPlace();
}

/** Change some parts of the place. A null drops its part. */
const go = (changes, options) => visit({ ...place, ...changes }, options);

/** A text as an index into `items`, or null if it is none. */
const indexIn = (items, text) => (/^\d+$/.test(text) && text < items.length ? Number(text) : null);

/** The start of this tab, with its settings kept. */
const start = () => ({ tab: place.tab, colour: place.colour, sort: place.sort });

onpopstate = () => {
  clearTimeout(rewriting);
  place = placeInAddress();
  showPlace();
};
