"""Read and write n-best lists as JSON Lines."""

import json
import math
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from stringsom.decoding.nbest import NBest, Rescored
from stringsom.errors import FormatError, StringSOMError, check_choice
from stringsom.formats.hypotheses.slf import POCKETSPHINX_SCALE
from stringsom.formats.text import InputFile

SCORE_KINDS = {
    "log": "natural logarithms",
    "probability": "probabilities",
    "pocketsphinx": "pocketsphinx's",
}

_LISTS_THAT_DECIDE = 50
_LEAST_PROBABILITY, _MOST_PROBABILITY = 5e-324, 1.001  # Rounding takes some past 1.
# pocketsphinx gives exp(natural-log score / 1024). So rivals are within a few per cent of each
# other, and half a second of speech scores under 0.7.
_POCKETSPHINX_FACTOR = 1024 * POCKETSPHINX_SCALE
_POCKETSPHINX_RIVAL, _POCKETSPHINX_BEST = 0.85, 0.7
_EXAMPLE = '{"id": "u1", "hypotheses": [{"text": "…", "score": -6.8}]}'


def json_lists(
    file: InputFile, scores: str = "auto", report: Callable[[str], object] = str
) -> Iterator[NBest]:
    """The lists of a JSON Lines file. For "auto", the first say which of SCORE_KINDS they hold."""
    check_choice(scores, ("auto", *SCORE_KINDS), "the kind of scores")
    rest = (
        _parse_list(line, file.name, number) for number, line in enumerate(file, 1) if line.strip()
    )
    first = list(islice(rest, _LISTS_THAT_DECIDE))
    kind = _kind_of_scores(first, file.name) if scores == "auto" else scores
    lists: Iterator[NBest] = chain(first, rest)
    if kind != "log":
        factor = _POCKETSPHINX_FACTOR if kind == "pocketsphinx" else 1
        lists = (_from_probabilities(item, factor, file.name) for item in lists)
        if scores == "auto":
            warnings.warn(
                f"{file.name}: all scores are from 0 to 1, and are read as {SCORE_KINDS[kind]}; "
                f"--scores {'|'.join(SCORE_KINDS)} says otherwise",
                stacklevel=2,
            )
    extra = ", ".join(dict.fromkeys(repr(name) for item in first for name in item.extra))
    more = extra and f", with the extra {extra}"
    report(f"n-best lists in JSON Lines, whose scores are {SCORE_KINDS[kind]}{more}")
    return lists


def format_list(item: NBest | Rescored) -> str:
    """A line of JSON. A rescored list comes best first, with its new scores and its posteriors."""
    nbest = item if isinstance(item, NBest) else item.nbest
    pairs = zip(nbest.texts, item.scores.tolist(), strict=True)
    hypotheses = [{"text": text, "score": score} for text, score in pairs]
    for name, values in nbest.extra.items():
        for hypothesis, value in zip(hypotheses, values.tolist(), strict=True):
            if math.isfinite(value):
                hypothesis.setdefault(name, value)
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
        has_more = sum(map(len, hypotheses)) > 2 * len(hypotheses)
        extra = _extra_scores(hypotheses) if has_more else None
        nbest = NBest(str(record["id"]), texts, scores, record.get("reference"), extra)
        if "\\ud" in line or "\\uD" in line:
            "".join([nbest.id, nbest.reference or "", *texts, *nbest.extra]).encode()
    except StringSOMError as error:
        raise FormatError(str(error), name, number) from None
    except KeyError as error:
        raise FormatError(f"{error} is missing; a list is like {_EXAMPLE}", name, number) from None
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise FormatError(
            f"expected one list a line, like {_EXAMPLE}: {error}", name, number
        ) from None
    return nbest


def _extra_scores(hypotheses: list[dict[str, Any]]) -> dict[str, list[float]]:
    """Each further key that holds a number, with NaN for the hypotheses that have none there."""
    extra: dict[str, list[float]] = defaultdict(lambda: [math.nan] * len(hypotheses))
    for index, hypothesis in enumerate(hypotheses):
        # A file that quotes its scores quotes its other numbers too.
        kinds = {int, float, type(hypothesis["score"])}
        for name, value in hypothesis.items():
            if name not in ("text", "score") and type(value) in kinds:
                with suppress(ValueError):
                    extra[name][index] = float(value)
    return extra


def _kind_of_scores(lists: list[NBest], name: str) -> str:
    scores = np.concatenate([[0], *(item.scores for item in lists)])
    is_probability = (scores > 0) & (scores <= _MOST_PROBABILITY)
    if 2 * is_probability.sum() <= np.count_nonzero(scores):
        return "log"
    if len(others := scores[~is_probability & (scores != 0)]):
        message = f"the scores are ambiguous: most are from 0 to 1, but one is {others[0]:g}"
        raise FormatError(f"{message}. If they are logarithms, say so with --scores log", name)
    ranked = [np.sort(item.scores)[::-1] for item in lists if item.scores.max() > 0]
    ratios = [own[1] / own[0] for own in ranked if len(own) > 1]
    are_close = bool(ratios) and np.median(ratios) > _POCKETSPHINX_RIVAL
    are_low = np.median([own[0] for own in ranked]) < _POCKETSPHINX_BEST
    add_up_to_one = all(abs(own.sum() - 1) < 0.02 for own in ranked)
    return "pocketsphinx" if are_close and are_low and not add_up_to_one else "probability"


def _from_probabilities(item: NBest, factor: float, name: str) -> NBest:
    if not 0 <= item.scores.min() <= item.scores.max() <= _MOST_PROBABILITY:
        raise FormatError(f"the scores of {item.id} are not probabilities; see --scores", name)
    return replace(item, scores=factor * np.log(item.scores.clip(_LEAST_PROBABILITY, 1)))
