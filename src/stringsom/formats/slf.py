"""Read and write lattices in HTK's Standard Lattice Format."""

import math
import re
from collections.abc import Iterator
from pathlib import PurePath

import numpy as np

from stringsom.errors import FormatError, check_limit
from stringsom.formats.lattice_draft import LatticeDraft, Scales, scaled
from stringsom.formats.nbest import parse_number
from stringsom.formats.text import InputFile
from stringsom.lm.lattice import MAX_LINKS, Lattice, Links
from stringsom.lm.text import is_non_word
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices

_SHORT_NAMES = {
    "VERSION": "V",
    "UTTERANCE": "U",
    "SUBLAT": "S",
    "NODES": "N",
    "LINKS": "L",
    "NODE": "I",
    "LINK": "J",
    "START": "S",
    "END": "E",
    "WORD": "W",
    "time": "t",
    "acoustic": "a",
    "language": "l",
    "ngram": "n",
}
# A quotation mark that is never closed belongs to the word, as in W='em.
_FIELD = re.compile(
    r"""\s*(?:([^\s=#]+)=(?:(["'])((?:\\.|(?!\2)[^\\])*+)\2(?!\S)|((?:\\.|\S)*+))|#.*|(\S+))"""
)
_NEEDS_CARE = re.compile(r"""[\\#]|=["']""")
_ESCAPES = re.compile(r"((?:\\[0-3][0-7]{2})+)|\\(.)")
_UNSAFE = re.compile(r"""^["']|[\\\s]""")
_LINES_A_BLOCK = 1 << 15


def slf_lattices(file: InputFile, scales: Scales) -> Iterator[Lattice]:
    """Yield the lattices of a file. Their scores are divided by the file's ``lmscale``."""
    reader = _Reader(file.name)
    for number, line in enumerate(file, 1):
        if fields := _fields(line, file.name, number):
            if "J" in fields:
                reader.add_link(fields, number)
            elif "I" in fields:
                reader.add_node(fields, number)
            else:
                if len(reader.draft) and not fields.keys().isdisjoint("VUN"):
                    yield reader.finish(scales)
                    reader = _Reader(file.name)
                reader.add_header(fields, number)
    yield reader.finish(scales)


def format_slf(lattice: Lattice) -> Iterator[str]:
    """The text of a lattice, in blocks. Any rescoring is part of the language scores."""
    links, words = lattice.links, np.array([*map(_escaped, lattice.words), "!NULL"], object)
    yield f"VERSION=1.0\nUTTERANCE={_escaped(lattice.id)}\nlmscale=1.0 wdpenalty=0.0\n"
    yield f"N={len(lattice.times)} L={len(lattice)}\n"
    for node, time in enumerate(lattice.times.tolist()):
        yield f"I={node}\n" if math.isnan(time) else f"I={node} t={time:g}\n"
    language = links.language + links.rescoring
    for part in slices(len(lattice), _LINES_A_BLOCK):
        columns = (
            links.sources[part],
            links.targets[part],
            words[links.labels[part]],
            links.acoustic[part],
            language[part],
        )
        rows = range(part.start, part.stop), *(column.tolist() for column in columns)
        yield "".join(map("J={} S={} E={} W={} a={:.6f} l={:.6f}\n".format, *rows))


class _Reader:
    """The lines of one lattice."""

    def __init__(self, path: str) -> None:
        self.draft = LatticeDraft(path)
        self._header: dict[str, tuple[str, int]] = {}
        self._nodes: dict[int, tuple[int, float]] = {}  # The label and the time of each.

    def add_header(self, fields: dict[str, str], number: int) -> None:
        if "S" in fields or fields.get("dir", "f").startswith("b"):
            message = "sub-lattices and backward lattices cannot be read; expand it with HLRescore"
            raise FormatError(message, self.draft.path, number)
        self._header |= {name: (value, number) for name, value in fields.items()}

    def add_node(self, fields: dict[str, str], number: int) -> None:
        draft, node = self.draft, self.draft.nodes[fields["I"]]
        if node in self._nodes:
            raise FormatError(f"node {fields['I']} is defined twice", draft.path, number)
        if node > MAX_LINKS:
            check_limit(node, MAX_LINKS, f"the number of nodes in a lattice in {draft.path}")
        time = parse_number(fields["t"], draft.path, number) if "t" in fields else math.nan
        self._nodes[node] = draft.labels[fields.get("W", "")], time

    def add_link(self, fields: dict[str, str], number: int) -> None:
        path = self.draft.path
        if "S" not in fields or "E" not in fields:
            raise FormatError("a link needs S= and E=", path, number)
        acoustic = self._score(fields.get("a"), number)
        language = self._score(fields.get("l", fields.get("n")), number)
        if "r" in fields and (scale := self._number("prscale", 1)):
            # The pronunciation's score goes with the acoustic one, whose scale comes later.
            acoustic += self._score(fields["r"], number) * scale / (self._number("acscale", 1) or 1)
        self.draft.add(fields["S"], fields["E"], fields.get("W", ""), acoustic, language)

    def finish(self, scales: Scales) -> Lattice:
        draft, links = self.draft, self.draft.links()
        stem = PurePath(draft.path).name.removesuffix(".gz")
        name = self._header.get("U", [""])[0] or PurePath(stem).stem
        self._check_counts(name)
        start, end = self._end("start", links.targets, name), self._end("end", links.sources, name)
        labels, times = (
            np.zeros(len(draft.nodes) + 1, np.int32),
            np.full(len(draft.nodes) + 1, np.nan),
        )
        for node, (label, time) in self._nodes.items():
            labels[node], times[node] = label, time
        # A node's word is on the links into it, so the start needs one too.
        before, times[-1] = len(draft.nodes), times[start]
        links = Links(*map(np.append, links, (before, start, 0, 0, 0, 0)))
        links = links._replace(labels=np.where(links.labels, links.labels, labels[links.targets]))
        spellings = list(draft.labels)
        is_word = np.array([bool(word) and not is_non_word(word) for word in spellings])
        scaled_links = self._scaled(links, is_word[links.labels], scales)
        return draft.finish(name, scaled_links, spellings, times, (before, end))

    def _scaled(self, links: Links, is_word: Array, scales: Scales) -> Links:
        """Bring the scores to the scale of the language model's log probabilities."""
        divisor = abs(self._number("lmscale", 1)) or 1
        acoustic = (
            self._number("acscale", 1) / divisor if scales.acoustic is None else scales.acoustic
        )
        language = (
            self._number("lmscale", 1) / divisor if scales.language is None else scales.language
        )
        base = self._number("base", math.e)
        penalty = self._number("wdpenalty", 0) * (math.log(base) if base else 1) / divisor
        return links._replace(
            acoustic=scaled(links.acoustic, acoustic),
            language=scaled(links.language, language) + np.where(is_word, penalty, 0),
        )

    def _score(self, text: str | None, number: int) -> float:
        """A score as a natural logarithm. ``base=0`` means that it is a probability."""
        if text is None:
            return 0.0
        value = parse_number(text, self.draft.path, number)
        if "base" not in self._header:
            return value
        if base := self._number("base", math.e):
            return value * math.log(base)
        if value < 0:
            raise FormatError("under base=0 a score cannot be negative", self.draft.path, number)
        return math.log(value) if value else -math.inf

    def _number(self, name: str, default: float) -> float:
        if name not in self._header:
            return default
        text, number = self._header[name]
        value = parse_number(text, self.draft.path, number)
        if math.isinf(value) or (name == "base" and (value < 0 or value == 1)):
            raise FormatError(f"{name} cannot be {text}", self.draft.path, number)
        return value

    def _check_counts(self, name: str) -> None:
        draft = self.draft
        if not draft.nodes:
            raise FormatError(f"the lattice {name} has no nodes", draft.path)
        for node, number in draft.nodes.items():
            # A file may leave out all definitions of nodes.
            is_counted = node.isdecimal() and float(node) < self._number("N", math.inf)
            if not (number in self._nodes if self._nodes else is_counted):
                message = f"the lattice {name} has a dangling link: there is no node {node}"
                raise FormatError(message, draft.path)
        if (promised := self._number("L", len(draft))) != len(draft):
            message = f"the lattice {name} should have {promised:.0f} links but has {len(draft)}"
            raise FormatError(
                message + "; is the file cut short?" * (promised > len(draft)), draft.path
            )

    def _end(self, field: str, excluded: Array, name: str) -> int:
        """The node that the header names in `field`, or else the only one that is not `excluded`."""
        draft = self.draft
        if field in self._header:
            node, number = self._header[field]
            if node not in draft.nodes:
                raise FormatError(f"there is no node {node} to be the {field}", draft.path, number)
            return draft.nodes[node]
        links = draft.links()
        linked = (
            np.union1d(links.sources, links.targets) if len(draft) else np.arange(len(draft.nodes))
        )
        candidates = np.setdiff1d(linked, excluded)
        if len(candidates) > 1:
            first, second = (list(draft.nodes)[node] for node in candidates[:2])
            message = f"has a dangling link: nodes {first} and {second} could both be its {field}"
            raise FormatError(f"the lattice {name} {message}", draft.path)
        if not len(candidates):
            raise FormatError(f"the lattice {name} has a cycle, and so no {field}", draft.path)
        return int(candidates[0])


def _fields(line: str, path: str, number: int) -> dict[str, str]:
    """The fields of a line, by their short names."""
    if not _NEEDS_CARE.search(line):
        try:
            fields = dict([field.split("=", 1) for field in line.split()])
            if _SHORT_NAMES.keys().isdisjoint(fields):
                return fields
        except ValueError:
            pass
    fields = {}
    for name, _, quoted, plain, stray in _FIELD.findall(line.rstrip()):
        if stray:
            raise FormatError(f"expected name=value, found {stray[:40]!r}", path, number)
        if name:
            fields[_SHORT_NAMES.get(name, name)] = _unescaped(quoted or plain, path, number)
    return fields


def _unescaped(value: str, path: str, number: int) -> str:
    """HTK writes the bytes of other letters than ASCII's in octal."""

    def meaning(escape: re.Match[str]) -> str:
        return escape[2] or bytes(int(code, 8) for code in escape[1].split("\\")[1:]).decode()

    try:
        return _ESCAPES.sub(meaning, value)
    except UnicodeDecodeError:
        raise FormatError(f"the bytes in {value[:40]} are not UTF-8", path, number) from None


def _escaped(value: str) -> str:
    return _UNSAFE.sub(
        lambda unsafe: "".join(f"\\{byte:03o}" for byte in unsafe[0].encode()), value
    )
