"""Word classes: a part of speech with the attributes in which words agree or are governed."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import permutations
from typing import Self, TypeAlias

import numpy as np

from stringsom.lm.morphology.sentences import Word
from stringsom.runtime.arrays import Array
from stringsom.storage.model_file import Saveable, State, checked_type
from stringsom.symbols.numbering import number

TAGSETS = ("universal", "positional")
BOUNDARY = 0  # The class before and after a sentence.
PART, FUNCTION_WORD, FIRST_FEATURE = 0, 1, 2  # Positions among a class's attributes.

# Tuned constants, whose measure is the Polish lists of benchmarks/lm_accuracy.py.
_FUNCTION_WORDS = 80
_FEWEST_USES_OF_A_FUNCTION_WORD = 10
_TAGGING_ERRORS = 0.02  # Two values of one feature may share this part of their tags.

_MOST_CLASSES = 1500
_MOST_FEATURES = 12
_FUNCTION_PARTS = frozenset({"ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"})
_UNIVERSAL_FEATURES = ("Case", "Number", "Gender", "Person", "VerbForm", "Definite", "NounClass")

Tag: TypeAlias = tuple[str, ...]
"""A part of speech, then the value of each feature or an empty string."""


@dataclass(frozen=True, eq=False)
class WordClasses(Saveable):
    """Each class is its part of speech, its function word or "", and a value for each feature."""

    features: tuple[str, ...]
    rows: list[tuple[str, ...]]

    def __len__(self) -> int:
        return len(self.rows)

    def name(self, index: int) -> str:
        """A class in brief, as in "NOUN Gen Sing Fem"."""
        part, word, *values = self.rows[index]
        return " ".join(filter(None, [part, word and f"“{word}”", *values]))

    @cached_property
    def values(self) -> list[tuple[int, str]]:
        """Every (attribute, value) that occurs: the dimensions of a class's one-hot code."""
        return sorted({pair for row in self.rows for pair in enumerate(row)})

    @cached_property
    def codes(self) -> Array:
        """The dimensions that are one in each class's code: (classes, attributes)."""
        dimensions = {pair: dimension for dimension, pair in enumerate(self.values)}
        return np.array([[dimensions[pair] for pair in enumerate(row)] for row in self.rows])

    def keeping(self, features: Iterable[int]) -> tuple["WordClasses", Array]:
        """Coarser classes with only these features, and the one that each of ours falls in."""
        kept = [feature for feature in features if feature < len(self.features)]
        columns = [PART, FUNCTION_WORD, *(FIRST_FEATURE + feature for feature in kept)]
        rows, places = number(tuple(row[column] for column in columns) for row in self.rows)
        return WordClasses(tuple(self.features[feature] for feature in kept), rows), places

    def _state(self) -> State:
        return {"features": self.features, "rows": [list(row) for row in self.rows]}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        rows = [tuple(checked_type(value, str) for value in row) for row in state["rows"]]
        if set(map(len, rows)) != {FIRST_FEATURE + len(state["features"])}:
            raise ValueError("the word classes do not fit their features")
        return cls(tuple(checked_type(name, str) for name in state["features"]), rows)


def classify(words: Sequence[Word], forms: Sequence[str], tagset: str) -> tuple[WordClasses, Array]:
    """The classes of a treebank, and the class of each word. `forms` are the words, normalised."""
    features, tags = _universal_tags(words) if tagset == "universal" else _positional_tags(words)
    pairs = zip(words, forms, strict=True)
    uses = Counter(form for word, form in pairs if word.upos in _FUNCTION_PARTS)
    return classes_of(features, tags, forms, function_words(uses))


def function_words(uses: Counter[str]) -> set[str]:
    """The words that are common enough to be classes of their own, as prepositions govern case."""
    commonest = uses.most_common(_FUNCTION_WORDS)
    return {form for form, count in commonest if count >= _FEWEST_USES_OF_A_FUNCTION_WORD}


def classes_of(
    features: tuple[str, ...], tags: Iterable[Tag], forms: Iterable[str], own_classes: set[str]
) -> tuple[WordClasses, Array]:
    """Number the classes of tagged words. Past _MOST_CLASSES, the rarest lose their features."""
    blank = ("",) * (1 + len(features))
    tagged = [
        (tag[0], form if form in own_classes else "", *tag[1:])
        for tag, form in zip(tags, forms, strict=True)
    ]
    rows, places = number([("|", *blank), *tagged])
    if len(rows) > _MOST_CLASSES:
        counts = np.bincount(places)
        parts = Counter(row[PART] for row in tagged).most_common(_MOST_CLASSES // 4)
        part_names = {part: part for part, _ in parts}
        for index in 1 + np.argsort(-counts[1:], kind="stable")[_MOST_CLASSES - len(parts) - 2 :]:
            rows[index] = (part_names.get(rows[index][PART], "X"), *blank)
        rows, merged = number(rows)
        places = merged[places]
    return WordClasses(features, rows), places[1:]


def _universal_tags(words: Sequence[Word]) -> tuple[tuple[str, ...], list[Tag]]:
    parsed = {
        feats: dict(feature.partition("=")[::2] for feature in feats.split("|"))
        for feats in {word.feats for word in words}
    }
    features = tuple(
        name for name in _UNIVERSAL_FEATURES if any(name in found for found in parsed.values())
    )
    values = {feats: [found.get(name, "") for name in features] for feats, found in parsed.items()}
    # Only some treebanks give an adposition the case that it governs. Its own class does that here.
    values[""] = [""] * len(features)
    return features, [(w.upos or "X", *values["" if w.upos == "ADP" else w.feats]) for w in words]


def _positional_tags(words: Sequence[Word]) -> tuple[tuple[str, ...], list[Tag]]:
    """Read tags with fields, like ``subst:sg:nom:f``, or with a letter a position: ``NNFS1--``."""
    counts = Counter(word.xpos for word in words)
    split = _splitter(counts)
    uses = Counter[str]()
    for tag, count in counts.items():
        uses.update(dict.fromkeys(split(tag)[1:], count))
    groups = _alternatives([(split(tag), count) for tag, count in counts.most_common()], uses)
    groups.sort(key=lambda group: (-sum(uses[value] for value in group), min(group)))
    groups = groups[:_MOST_FEATURES]
    names = tuple("/".join(sorted(group, key=lambda v: (-uses[v], v))[:3]) for group in groups)
    tags = {
        tag: (
            split(tag)[0] or "X",
            *(min(group & {*split(tag)[1:]}, default="") for group in groups),
        )
        for tag in counts
    }
    return names, [tags[word.xpos] for word in words]


def _splitter(tags: Counter[str]) -> Callable[[str], list[str]]:
    has_fields = 2 * sum(count for tag, count in tags.items() if ":" in tag[1:]) > tags.total()
    if has_fields or max(map(len, tags)) <= len("-LRB-"):  # Short tags are only names.
        return cache(lambda tag: tag.split(":"))
    return cache(
        lambda tag: [tag[:1], *(f"{at}{sign}" for at, sign in enumerate(tag[1:], 2) if sign != "-")]
    )


def _alternatives(tags: list[tuple[list[str], int]], uses: Counter[str]) -> list[set[str]]:
    """Group the values that fill the same place in some tags and hardly ever share a tag."""
    together = Counter[tuple[str, str]]()
    for (_, *values), count in tags:
        together.update(dict.fromkeys(permutations(values[:_MOST_FEATURES], 2), count))
    companions: dict[str, set[str]] = {value: set() for value in uses}
    for (value, other), count in together.items():
        if count > _TAGGING_ERRORS * min(uses[value], uses[other]):
            companions[value].add(other)
    groups = {value: {value} for value in companions}
    first_in_place: dict[tuple[str, int, int], str] = {}
    for (part, *values), _ in tags:
        for place, value in enumerate(values):
            group = groups[first_in_place.setdefault((part, len(values), place), value)]
            if value not in group and all(companions[v].isdisjoint(group) for v in groups[value]):
                group |= groups[value]
                groups.update(dict.fromkeys(group, group))
    return list({id(group): group for group in groups.values()}.values())
