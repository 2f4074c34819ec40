// Find the entries whose `text` is what the reader typed, or else holds it, or else is nearest.

const MOST_NEAREST = 3;
const LONGEST_MISSPELLING = 200;
const BETWEEN_WORDS = /[^\p{L}\p{M}\p{N}]+/u;
// Letters that Unicode does not take apart into a plain one and an accent.
const PLAIN = { ł: "l", ø: "o", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", ς: "σ" };
const UNPLAIN = new RegExp(`[\u0300-\u036f${Object.keys(PLAIN).join("")}]`, "g");

/** Text as searches compare it: without case, accents or repeated spaces. */
function folded(text) {
  const lower = text.normalize("NFKD").toLowerCase();
  const plain = lower.replace(UNPLAIN, (letter) => PLAIN[letter] ?? "");
  return plain.replace(/\s+/g, " ").trim();
}

const spacedWords = (key) => ` ${key.split(BETWEEN_WORDS).filter(Boolean).join(" ")} `;

class Search {
  /** Entries are found in the order in which they are given. */
  constructor(entries) {
    this.entries = entries;
    for (const entry of entries) entry.key = folded(entry.text);
  }

  /**
   * `found` has the equal entries; failing those, the ones with the query as whole words; failing
   * those or if `isWide`, all that hold it. `others` counts those that hold it and were passed
   * over. If none does, the `nearest` spellings are looked up instead.
   */
  find(text, isWide) {
    const query = folded(text);
    const holding = this.entries.filter(({ key }) => key.includes(query));
    if (!holding.length) {
      const nearest = this.nearestTo(query);
      return { found: nearest.flatMap((term) => this.find(term).found), others: 0, nearest };
    }
    const words = spacedWords(query);
    const [typed, equal, whole, partial] = [[], [], [], []];
    for (const entry of holding) {
      if (entry.key === query) (entry.text === text ? typed : equal).push(entry);
      else (spacedWords(entry.key).includes(words) ? whole : partial).push(entry);
    }
    const tiers = [typed.concat(equal), whole, partial];
    const found = isWide ? tiers.flat() : tiers.find((tier) => tier.length);
    return { found, others: holding.length - found.length };
  }

  /** The texts and words that take the fewest edits, if those leave half of the query. */
  nearestTo(query) {
    if (query.length > LONGEST_MISSPELLING) return [];
    this.terms ??= new Set(this.entries.flatMap(({ key }) => [key, ...key.split(BETWEEN_WORDS)]));
    const letters = [...query];
    let [nearest, fewest] = [[], Math.floor(letters.length / 2)];
    for (const term of this.terms) {
      const edits = editDistance(letters, [...term], fewest);
      if (edits < fewest) [nearest, fewest] = [[], edits];
      if (edits === fewest) nearest.push(term);
    }
    return nearest.slice(0, MOST_NEAREST);
  }
}

/** What a search did, where that is not plain from its results. */
function searchNote({ found, others, nearest }) {
  if (others) return link(`Add ${number(others)} more that contain it`, () => go({ wide: 1 }));
  if (!nearest) return null;
  return faint(found.length ? "No match. These are spelled most like it." : "No match.");
}
