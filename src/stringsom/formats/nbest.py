"""Read and write n-best lists as JSON Lines, and read them from Kaldi's text files."""

import json
import math
import warnings
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, groupby, islice
from typing import Any

import numpy as np

from stringsom.errors import FormatError, StringSOMError, check_choice
from stringsom.formats.text import InputFile, Source, open_input
from stringsom.lm.nbest import NBest, Rescored
from stringsom.lm.text import is_non_word

SCORE_KINDS = ("auto", "log", "probability")

_LISTS_THAT_DECIDE = 50
_LEAST_PROBABILITY = 5e-324
_EXAMPLE = '{"id": "u1", "hypotheses": [{"text": "…", "score": -6.8}]}'


def json_lists(file: InputFile, scores: str = "auto") -> Iterator[NBest]:
    """Yield the lists of a JSON Lines file, whose `scores` are "log" or "probability".

    For "auto" they are probabilities, with a warning, if the first lists' are all from 0 to 1.
    """
    check_choice(scores, SCORE_KINDS, "the kind of scores")
    lists: Iterator[NBest] = (
        _parse_list(line, file.name, number) for number, line in enumerate(file, 1) if line.strip()
    )
    if scores == "auto":
        first = list(islice(lists, _LISTS_THAT_DECIDE))
        sample = np.concatenate([[0], *(item.scores for item in first)])
        lists, scores = (
            chain(first, lists),
            "probability" if sample.min() == 0 < sample.max() <= 1 else "log",
        )
        if scores == "probability":
            warnings.warn(
                f"{file.name}: all scores are from 0 to 1, so they are read as probabilities; "
                "if they are logarithms, say so with --scores log",
                stacklevel=2,
            )
    return lists if scores == "log" else (_from_probabilities(item, file.name) for item in lists)


def format_list(item: NBest | Rescored) -> str:
    """A line of JSON. A rescored list comes best first, with its new scores and its posteriors."""
    nbest = item if isinstance(item, NBest) else item.nbest
    pairs = zip(nbest.texts, item.scores.tolist(), strict=True)
    hypotheses = [{"text": text, "score": score} for text, score in pairs]
    if isinstance(item, Rescored):
        hypotheses = [
            hypotheses[i] | {"posterior": float(item.posteriors[i])} for i in item.ranking
        ]
    reference = {} if nbest.reference is None else {"reference": nbest.reference}
    return (
        json.dumps({"id": nbest.id, **reference, "hypotheses": hypotheses}, ensure_ascii=False)
        + "\n"
    )


def kaldi_lists(
    file: InputFile,
    costs: list[tuple[Source, float]],
    symbols: Mapping[str, str],
    encoding: str | None,
) -> Iterator[NBest]:
    """Yield the lists in the text of Kaldi's ``nbest-to-linear``, as ``utterance-1 word word``.

    `costs` has each file of costs with its scale. `symbols` spells words that are numbers.
    """
    lines = keyed_lines(file)
    first = list(islice(lines, _LISTS_THAT_DECIDE))
    is_numbered = all(label.isdecimal() for _, _, text in first for label in text.split())
    hypotheses = chain(first, lines)
    readers = [(_read_costs(source, encoding), scale) for source, scale in costs]
    for name, group in groupby(hypotheses, lambda entry: entry[1].rpartition("-")[0]):
        texts, scores = [], []
        for number, key, text in group:
            if not name or not key.rpartition("-")[2].isdecimal():
                raise FormatError(
                    f"expected a key like utterance-1, not {key!r}", file.name, number
                )
            words = spelled(text.split(), symbols, file.name) if is_numbered else text.split()
            texts.append(" ".join(word for word in words if not is_non_word(word)))
            scores.append(-sum(scale * _cost_of(key, reader) for reader, scale in readers))
        yield NBest(name, texts, scores)


def keyed_lines(lines: Iterable[str]) -> Iterator[tuple[int, str, str]]:
    """The number, the first field and the rest of each line that is not blank."""
    for number, line in enumerate(lines, 1):
        if fields := line.split(maxsplit=1):
            yield number, fields[0], "".join(fields[1:]).rstrip()


def read_references(source: Source, encoding: str | None = None) -> dict[str, str]:
    """Read ``id text`` lines, as in Kaldi's ``text``."""
    with open_input(source, encoding) as file:
        return {key: text for _, key, text in keyed_lines(file)}


def read_symbols(source: Source, encoding: str | None = None) -> dict[str, str]:
    """Read Kaldi's ``words.txt``: the word for each number."""
    symbols = {}
    with open_input(source, encoding) as file:
        for number, word, label in keyed_lines(file):
            if not label.isdecimal():
                raise FormatError("expected a word and its number", file.name, number)
            symbols[label] = word
    return symbols


def spelled(labels: list[str], symbols: Mapping[str, str], name: str) -> list[str]:
    """Kaldi's labels as words: through `symbols` if they are all numbers, or else as they are."""
    if not all(map(str.isdecimal, labels)):
        return labels
    try:
        return ["<eps>" if label == "0" else symbols[label] for label in labels]
    except KeyError as error:
        lack = "the table of words lacks it" if symbols else "give its words.txt with --words"
        raise FormatError(f"the word {error.args[0]} is a number, and {lack}", name) from None


def _parse_list(line: str, name: str, number: int) -> NBest:
    try:
        record: Any = json.loads(line)
        hypotheses = record["hypotheses"]
        texts, scores = [h["text"] for h in hypotheses], [h["score"] for h in hypotheses]
        nbest = NBest(str(record["id"]), texts, scores, record.get("reference"))
        if "\\ud" in line or "\\uD" in line:
            "".join([nbest.id, nbest.reference or "", *texts]).encode()
    except StringSOMError as error:
        raise FormatError(str(error), name, number) from None
    except KeyError as error:
        raise FormatError(f"{error} is missing; a list is like {_EXAMPLE}", name, number) from None
    except (ValueError, TypeError, RecursionError) as error:
        raise FormatError(
            f"expected one list a line, like {_EXAMPLE}: {error}", name, number
        ) from None
    return nbest


def _from_probabilities(item: NBest, name: str) -> NBest:
    if not 0 <= item.scores.min() <= item.scores.max() <= 1:
        raise FormatError(f"the scores of {item.id} are not probabilities; see --scores", name)
    scores = np.log(np.maximum(item.scores, _LEAST_PROBABILITY))
    return NBest(item.id, item.texts, scores, item.reference)


def _read_costs(source: Source, encoding: str | None) -> Iterator[tuple[str, str, int, str]]:
    with open_input(source, encoding) as file:
        for number, key, cost in keyed_lines(file):
            yield key, cost, number, file.name
        yield "the end of the file", "", 0, file.name


def _cost_of(key: str, reader: Iterator[tuple[str, str, int, str]]) -> float:
    found, cost, number, name = next(reader)
    if found != key:
        raise FormatError(f"expected the cost of {key}, found {found}", name, number)
    return parse_number(cost, name, number)


def parse_number(text: str, name: str, line: int) -> float:
    """A score or a cost, which may be infinite."""
    try:
        if not math.isnan(value := float(text)):
            return value
    except ValueError:
        pass
    raise FormatError(f"expected a number, found {text[:40]!r}", name, line)
