"""Models' predictions as columns of text, and a table streamed out with those columns added."""

import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from stringsom.formats.tables.dataset import DatasetReader
from stringsom.formats.tables.rows import join_headers
from stringsom.formats.tables.splitting import as_cell
from stringsom.formats.tables.writing import write_table
from stringsom.runtime.arrays import Array
from stringsom.runtime.chunks import slices, stream_chunks
from stringsom.runtime.progress import track
from stringsom.storage.atomic import PathLike
from stringsom.symbols.packed import offsets_of

if TYPE_CHECKING:
    from stringsom.audio.recognizer import VoiceRecognizer
    from stringsom.maps.string_som import StringSOM
    from stringsom.metrics.alignment import Alignment
    from stringsom.recognition.lvq import StringLVQ

_Columns: TypeAlias = list[list[str]]
_Split: TypeAlias = Callable[..., list[Any]]

PREDICTIONS_A_CHUNK = 1 << 18

_PROBABILITY_STEPS = 10_000
_NUMBERS = ("confidence", "distance", "unit", "start", "end")


class Predictions(NamedTuple):
    """Named arrays of `str` objects. `counts` has each string's rows, unless there is one.

    The `copied` columns hold the user's own text, whatever their names suggest.
    """

    columns: dict[str, Array]
    counts: Array | None = None
    copied: Collection[str] = ()


class TooManyRows(Exception):
    """Several strings have more than `PREDICTIONS_A_CHUNK` rows between them: pass fewer."""


class Predictor(Protocol):
    """Makes about `width` predictions for each of a list of strings."""

    @property
    def width(self) -> int: ...

    def __call__(self, strings: list[Any]) -> Predictions: ...


@dataclass(frozen=True)
class TopLabels:
    """The `k` likeliest labels with their confidences. A rejected prediction is left empty."""

    model: "StringLVQ | VoiceRecognizer"
    k: int = 1
    min_confidence: float = 0.0
    explain: bool = False

    @property
    def width(self) -> int:
        return min(self.k, len(self.model.classes_))

    def __call__(self, strings: list[Any]) -> Predictions:
        ranking = self.model.top(strings, self.k, self.min_confidence)
        columns = {}
        for rank, labels in enumerate(ranking.labels.T):
            columns[ranked("prediction", rank)] = self._names[
                self.model.classes_.searchsorted(labels)
            ]
            columns[ranked("confidence", rank)] = _probabilities(ranking.probabilities[:, rank])
        columns["prediction"][~ranking.accepted] = ""
        if self.explain:
            explanations = list(map(self.model.explain, strings))
            if hasattr(self.model, "phones_"):
                heard = (
                    [phone for edit in reason.edits.steps for phone in edit.source]
                    for reason in explanations
                )
                columns["phones"] = cell_array(map(as_cell, heard))
            columns["prototype"] = cell_array(as_cell(reason.prototype) for reason in explanations)
            columns["alignment"] = cell_array(_in_one_line(reason.edits) for reason in explanations)
        return Predictions(columns)

    @cached_property
    def _names(self) -> Array:
        return cell_array(map(str, self.model.classes_.tolist()))


@dataclass(frozen=True)
class Finds:
    """A row for each word that is found within a recording or a string."""

    model: "StringLVQ | VoiceRecognizer"
    min_confidence: float = 0.5
    width = PREDICTIONS_A_CHUNK

    def __call__(self, strings: list[Any]) -> Predictions:
        found = [self.model.spot(string, self.min_confidence) for string in strings]
        finds = [find for each in found for find in each]
        columns = {
            "start": cell_array(str(find.start) for find in finds),
            "end": cell_array(str(find.end) for find in finds),
            "prediction": cell_array(str(find.prediction) for find in finds),
            "confidence": _probabilities(np.array([find.confidence for find in finds])),
        }
        return Predictions(columns, np.array(list(map(len, found)), np.int64))


@dataclass(frozen=True)
class BestMatchingUnits:
    """The winning unit on a map, its prototype, the distance and, if it has one, its label."""

    som: "StringSOM"
    width = 1

    def __call__(self, strings: list[Any]) -> Predictions:
        units, distances = self.som.match(strings)
        columns = {
            "unit": _spell_distinct(units, str),
            "prototype": _spell_distinct(units, lambda unit: as_cell(self.som.prototypes_[unit])),
            "distance": distance_cells(distances),
        }
        if (labels := self.som.unit_labels_) is not None:
            columns["prediction"] = _spell_distinct(units, lambda unit: str(labels[unit]))
        return Predictions(columns)


def write_predictions(
    reader: DatasetReader, predict: Predictor, path: PathLike | None = None
) -> None:
    """Write a table with the predictions for its strings, to a file or to standard output.

    Memory does not grow with the table. The active Dask client, if there is one, does the work.
    """
    added, _, copied = predict([])
    chunks = (
        [column[part] for column in rows.columns]
        for rows in reader.chunks()
        for part in slices(len(rows.lines), max(1, PREDICTIONS_A_CHUNK // predict.width))
    )
    shared = (predict, reader.places["strings"], reader.split)
    results = stream_chunks(_try_chunk, chunks, *shared, n_jobs=1, distribute=True)
    pieces = (
        piece
        for is_done, columns in results
        for piece in ([columns] if is_done else _predict_in_pieces(*shared, columns))
    )
    progress = "Predicting" if path or not sys.stdout.isatty() else None
    numbers = [name for name in added if name.startswith(_NUMBERS) and name not in copied]
    own = len(reader.table.header) - bool(reader.table.steps)  # Joined steps are not the file's.
    pieces = (piece[:own] + piece[len(reader.table.header) :] for piece in pieces)
    header = join_headers(reader.table.header[:own], list(added))
    write_table(header, track(pieces, progress), path, numbers)


def _try_chunk(
    predict: Predictor, place: int, split: _Split, columns: _Columns
) -> tuple[bool, _Columns]:
    """Whether a chunk's rows fit in memory, and those rows or else the chunk itself."""
    try:
        return True, _predict_chunk(predict, place, split, columns)
    except TooManyRows:
        return False, columns


def _predict_in_pieces(
    predict: Predictor, place: int, split: _Split, columns: _Columns
) -> Iterator[_Columns]:
    done, size = 0, max(1, len(columns[0]) // 8)
    while done < len(columns[0]):
        some = [column[done : done + size] for column in columns]
        is_done, piece = _try_chunk(predict, place, split, some)
        if is_done:
            yield piece
            done += size
            size *= 2 if 4 * len(piece[0]) <= PREDICTIONS_A_CHUNK else 1
        else:
            size = max(1, size // 8)


def _predict_chunk(predict: Predictor, place: int, split: _Split, columns: _Columns) -> _Columns:
    # Short strings recur, so each is split and predicted once.
    cells = columns[place]
    first_rows: dict[str, int] = {}
    firsts = np.fromiter(map(first_rows.setdefault, cells, count()), np.int64, len(cells))
    picks = (np.cumsum(firsts == np.arange(len(cells))) - 1)[firsts]
    added, counts, _ = predict(split(list(first_rows)))
    if counts is not None:
        starts, counts = offsets_of(counts)[picks], counts[picks]
        if len(cells) > 1 and counts.sum() > PREDICTIONS_A_CHUNK:
            raise TooManyRows
        rows = np.arange(len(cells)).repeat(counts)
        picks = (starts - offsets_of(counts)[:-1])[rows] + np.arange(len(rows))
        columns = [np.array(column, object)[rows].tolist() for column in columns]
    return [*columns, *(column[picks].tolist() for column in added.values())]


def ranked(name: str, rank: int) -> str:
    """The name of a column for the answer of that rank, counted from 0."""
    return f"{name}_{rank + 1}" if rank else name


def cell_array(texts: Iterable[str]) -> Array:
    """A column of cells that can be indexed with arrays."""
    return np.fromiter(texts, object)


def _spell_distinct(values: Array, spell: Callable[[Any], str]) -> Array:
    """Spell each value, calling `spell` once for each distinct one."""
    distinct, inverse = np.unique(values, return_inverse=True)
    return cell_array(map(spell, distinct.tolist())).take(inverse)


def distance_cells(values: Array) -> Array:
    """Distances as they are printed."""
    return _spell_distinct(values, "{:.6g}".format)


def _probabilities(values: Array) -> Array:
    steps: Array = np.rint(values * _PROBABILITY_STEPS).astype(int)
    return _probability_cells()[steps]


@cache
def _probability_cells() -> Array:
    """Every probability that can be printed: looking one up is quicker than formatting it."""
    return cell_array(f"{step / _PROBABILITY_STEPS:.4f}" for step in range(_PROBABILITY_STEPS + 1))


def _in_one_line(alignment: "Alignment") -> str:
    """The observed symbols, with each edit as observed>prototype and a dot for nothing."""
    return " ".join(
        as_cell(step.source)
        if step.operation == "match"
        else f"{as_cell(step.source) or '·'}>{as_cell(step.target) or '·'}"
        for step in alignment.steps
    )
