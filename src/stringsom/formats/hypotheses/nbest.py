"""Read and write n-best lists as JSON Lines."""

import json
import warnings
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import numpy as np

from stringsom.decoding.nbest import NBest, Rescored
from stringsom.errors import FormatError, StringSOMError, check_choice
from stringsom.formats.text import InputFile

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
        lists = chain(first, lists)
        scores = "probability" if sample.min() == 0 < sample.max() <= 1 else "log"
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
    record = {"id": nbest.id, **reference, "hypotheses": hypotheses}
    return json.dumps(record, ensure_ascii=False) + "\n"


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
