"""Each figure by its name, drawn from a model and whatever data and subject the user gave."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from stringsom.errors import InputError, check_choice
from stringsom.hmm.edit_model import EditModel
from stringsom.lm.model import LanguageModel
from stringsom.plots.drawing.canvas import set_title
from stringsom.plots.figures import (
    alignments,
    curves,
    matrices,
    projection,
    sequences,
    trees,
    unit_maps,
)
from stringsom.plots.samples import ShownStrings
from stringsom.plots.spelling import shorten, visible
from stringsom.plots.states import states_of
from stringsom.plots.views import cluster_count, grammar_maps, string_map, view_of
from stringsom.recognition import StringLVQ, evaluate
from stringsom.search.scan import cdist


@dataclass(frozen=True)
class Request:
    """What the user asked to see, and the axes to draw it on."""

    model: Any
    samples: ShownStrings | None
    subject: object
    ax: Axes

    @property
    def columns(self) -> tuple[Any, Any, Any]:
        """The strings, the labels and the weights; None for what is not given."""
        if self.samples is None:
            return None, None, None
        strings, weights, indices, classes = self.samples
        return strings, classes[indices] if len(classes) else None, weights

    @property
    def map(self) -> Any:
        """The model, or the one of a language model's maps that the subject names."""
        if self.subject is None:
            return self.model
        maps = grammar_maps(self.model)
        if not maps:
            raise InputError(
                f"this figure shows the whole model, so it cannot be of {self.subject!r}"
            )
        check_choice(self.subject, tuple(maps), "the name of a map")
        return maps[str(self.subject)]


def draw(request: Request, kind: str | None) -> None:
    """Draw one kind of figure, or with None the one that suits the model."""
    if kind is None:
        is_costs = isinstance(request.model, EditModel)
        kind = "costs" if is_costs else "rules" if grammar_maps(request.model) else "u-matrix"
    check_choice(kind, tuple(KINDS), "the kind of figure")
    KINDS[kind](request)


def _u_matrix(request: Request) -> Axes:
    return unit_maps.u_matrix(request.map, *request.columns, ax=request.ax)


def _hits(request: Request) -> Axes:
    strings, _, weights = request.columns
    return unit_maps.hits(request.map, strings, weights, ax=request.ax)


def _clusters(request: Request) -> Axes:
    if not str(request.subject).isdecimal():
        return unit_maps.clusters(request.map, ax=request.ax)
    return unit_maps.clusters(request.model, cluster_count(request.subject), ax=request.ax)


def _sammon(request: Request) -> Axes:
    strings, labels, weights = request.columns
    if strings is None:
        return projection.sammon(request.map, ax=request.ax)
    metric = string_map(request.map).metric_
    return projection.sammon(strings, labels, weights, metric=metric, ax=request.ax)


def _of_sequences(figure: Callable[..., Axes], request: Request) -> Axes:
    """The data or else the prototypes, by their labels or else by the map's clusters."""
    som = string_map(request.model)
    strings, groups, weights = request.columns
    are_clusters = groups is None or request.subject is not None
    if are_clusters:
        groups = 1 + view_of(som).clusters(cluster_count(request.subject))[0]
        if strings is not None:
            groups = groups[som.predict(strings)]
    data = (som.prototypes_, groups, som.hits_) if strings is None else (strings, groups, weights)
    ax = figure(*data, model=request.model, ax=request.ax)
    remarks = ", by cluster of units" * are_clusters + ", as their prototypes" * (strings is None)
    set_title(ax, ax.get_title("left") + remarks)
    return ax


def draw_confusion(model: Any, inputs: Any, labels: Any, weights: Any, ax: Axes) -> Axes:
    """The confusions of a recognizer of strings or of recordings."""
    if labels is None or not hasattr(model, "top"):
        raise InputError("a confusion matrix needs a recognizer and labelled data")
    return matrices.confusion_matrix(evaluate(model, inputs, labels, weights), ax=ax)


def _path(request: Request) -> Axes:
    raise InputError("a path needs a recognizer that was trained on recordings")


def _unit_alignment(request: Request, samples: ShownStrings) -> Axes:
    som = string_map(request.model)
    winners = som.predict(samples.strings)
    unit = str(np.bincount(winners).argmax() if request.subject is None else request.subject)
    if not unit.isdecimal() or int(unit) >= len(som.grid_):
        raise InputError(f"the units are numbered from 0 to {len(som.grid_) - 1}, not {unit!r}")
    rows = np.flatnonzero(winners == int(unit))
    return _align(request, f"Unit {unit}", som.prototypes_[int(unit)], rows)


def _word_alignment(request: Request, samples: ShownStrings) -> Axes:
    """The word's samples, by their labels or else as recognized, under its best prototype."""
    model, labels = request.model, request.columns[1]
    words = (model.predict(samples.strings) if labels is None else labels).astype(str)
    known, counts = np.unique(words, return_counts=True)
    word = str(known[counts.argmax()] if request.subject is None else request.subject)
    own = [
        model.prototypes_[i] for i in np.flatnonzero(model.prototype_labels_.astype(str) == word)
    ]
    if not own:
        raise InputError(f"the recognizer has no word {word!r}")
    rows = np.flatnonzero(words == word)
    best = (samples.weights[rows] @ cdist(samples.strings[rows], own, model.metric_)).argmin()
    return _align(request, shorten(visible(word), 40), own[best], rows)


def _align(request: Request, name: str, prototype: Any, rows: Any) -> Axes:
    strings, _, weights = request.columns
    if not len(rows):
        raise InputError(f"{name} has no strings in these data")
    strings = strings[rows]
    weights = weights[rows]
    metric = request.model.metric_
    if states := states_of(request.model):
        samples = ShownStrings.of(strings, None, weights)
        ax = sequences.members(states, prototype, samples, request.ax)
    else:
        ax = alignments.alignment(prototype, strings, weights, metric=metric, ax=request.ax)
    set_title(ax, f"{name}: {ax.get_title('left')}")
    return ax


def _alignment(request: Request) -> Axes:
    if request.samples is None:
        raise InputError("an alignment needs data: the strings to write under the prototype")
    of_subject = _word_alignment if isinstance(request.model, StringLVQ) else _unit_alignment
    return of_subject(request, request.samples)


def _tree(request: Request) -> Axes:
    if not isinstance(request.model, LanguageModel) or request.subject is None:
        raise InputError("a tree needs a language model, and a sentence to draw it of")
    return trees.tree(request.model.parse(str(request.subject)), ax=request.ax)


KINDS: dict[str, Callable[[Request], Axes]] = {
    "u-matrix": _u_matrix,
    "hits": _hits,
    "classes": lambda request: unit_maps.class_shares(request.map, *request.columns, ax=request.ax),
    "clusters": _clusters,
    "sequences": partial(_of_sequences, sequences.sequences),
    "states": partial(_of_sequences, sequences.state_shares),
    "sammon": _sammon,
    "training": lambda request: curves.training_curves(request.map, ax=request.ax),
    "confusion": lambda request: draw_confusion(request.map, *request.columns, request.ax),
    "costs": lambda request: matrices.edit_costs(request.map, ax=request.ax),
    "alignment": _alignment,
    "rules": lambda request: unit_maps.rules(request.map, ax=request.ax),
    "tree": _tree,
    "path": _path,
}
