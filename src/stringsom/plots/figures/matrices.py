"""Figures of what is taken for what: whole strings, and single symbols."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize, PowerNorm
from matplotlib.ticker import FuncFormatter
from scipy.sparse import csr_array

from stringsom.errors import InputError, InputTypeError
from stringsom.hmm.edit_model import EditModel
from stringsom.plots.drawing import canvas, colours
from stringsom.plots.drawing.lettering import Lettering
from stringsom.plots.spelling import alphabet_names, names, number, shorten
from stringsom.recognition import ErrorReport
from stringsom.runtime.arrays import Array
from stringsom.symbols.columns import check_labels

_MOST_ROWS = 45
_DEAREST_SHOWN = 6.0
_DEAREST_WRITTEN = 3.0


def confusion_matrix(evaluation: ErrorReport, *, ax: Axes | None = None) -> Axes:
    """The answers for each true class, counted, and shaded by their share of its row.

    Right answers are blue and errors orange. Of more than 45 classes, those with the most errors
    are shown.

    >>> from stringsom import StringLVQ, evaluate
    >>> model = StringLVQ.from_dictionary({"up": ["AP"], "go": ["GO"]})
    >>> result = evaluate(model, ["AP", "KO", "O", "GO"], ["up", "go", "up", "go"])
    >>> confusion_matrix(result).get_title("left")
    '25.0% errors in 4 strings'
    """
    if not isinstance(evaluation, ErrorReport):
        raise InputTypeError("a confusion matrix is drawn from the result of stringsom.evaluate")
    both = [*evaluation.labels.tolist(), *evaluation.predictions.tolist()]
    classes, numbers = check_labels(both, len(both))
    table = csr_array((evaluation.weights, tuple(numbers.reshape(2, -1))), (len(classes),) * 2)
    errors = table.sum(axis=0) + table.sum(axis=1) - 2 * table.diagonal()
    shown = np.sort(np.argsort(-errors, kind="stable")[:_MOST_ROWS])
    counts = table[shown][:, shown].toarray()
    totals = table.sum(axis=1)[shown, None]
    shares = counts / np.where(totals, totals, 1)

    is_right = np.eye(len(shown), dtype=bool)
    oranges = canvas.scale(
        canvas.ramp("oranges"), PowerNorm(0.6, 0, shares[~is_right].max(initial=0.1))
    )
    faces = oranges.to_rgba(shares)[..., :3]
    faces[is_right] = colours.shades(canvas.ramp("blues"), 0.8 * shares[is_right])
    faces[counts == 0] = canvas.ink(0.03)
    texts = [number(count) if count else "" for count in counts.ravel()]
    labels = names(classes[shown].tolist())
    ax = _draw_matrix(ax, faces, texts, (labels, labels), ("true class", "recognized as"))
    canvas.add_colour_bar(
        ax, oranges, "errors, as a share of the row", format=FuncFormatter(canvas.percent)
    )
    part = f"; {len(shown)} of {len(classes):,} classes" if len(shown) < len(classes) else ""
    canvas.set_title(
        ax, f"{evaluation.error_rate:.1%} errors in {number(table.sum())} strings{part}"
    )
    return ax


def edit_costs(model: Any, *, ax: Axes | None = None) -> Axes:
    """The learned cost of every edit, for an `EditModel` or a model that has one as its metric.

    Cheap, likely edits are dark, and symbols that stand in for each other are side by side. Of more
    than 45 symbols the commonest are shown.
    """
    learned = getattr(model, "metric_", model)
    if not isinstance(learned, EditModel) or not learned.symbols:
        raise InputError(f"this {type(model).__name__} has no learned edit costs")
    table = learned.costs()
    shown = np.argsort(-learned.visits[: len(table.symbols)], kind="stable")[:_MOST_ROWS]
    shown = shown[_alike_together(table.substitution[np.ix_(shown, shown)])]
    costs = np.full((len(shown) + 1,) * 2, np.inf)
    costs[:-1, :-1] = table.substitution[np.ix_(shown, shown)]
    costs[:-1, -1], costs[-1, :-1] = table.deletion[shown], table.insertion[shown]

    blues = canvas.scale(canvas.ramp("blues")[::-1], Normalize(0, _DEAREST_SHOWN))
    faces = blues.to_rgba(costs.clip(max=_DEAREST_SHOWN))[..., :3]
    texts = [f"{cost:.1f}" if cost < _DEAREST_WRITTEN else "" for cost in costs.ravel()]
    spelled = alphabet_names(learned.events.alphabet)
    labels = [spelled[code] for code in shown]
    sides = [*labels, "extra"], [*labels, "missing"]
    ax = _draw_matrix(ax, faces, texts, sides, ("in the prototype", "observed"))
    for rule in (ax.axhline, ax.axvline):
        rule(len(shown) - 0.5, color=canvas.background(), linewidth=4)
    canvas.add_colour_bar(ax, blues, "cost: −ln probability", extend="max")
    canvas.set_title(ax, "Learned edit costs")
    return ax


def _alike_together(costs: Array) -> Array:
    from scipy.cluster.hierarchy import leaves_list, linkage

    if len(costs) < 3:
        return np.arange(len(costs))
    mutual = np.minimum(costs, costs.T).clip(max=_DEAREST_SHOWN)[np.triu_indices(len(costs), 1)]
    return np.asarray(leaves_list(linkage(mutual, "average", optimal_ordering=True)))


def _draw_matrix(
    ax: Axes | None,
    faces: Array,
    texts: Sequence[str],
    labels: tuple[list[str], list[str]],
    meanings: tuple[str, str],
) -> Axes:
    """A square of coloured cells with texts in them; `labels` and `meanings` go rows first."""
    count = len(faces)
    inches = count * np.clip(5.5 / count, 0.25, 0.5)
    ax = canvas.prepare(ax, max(inches, 2) + 2.2, max(inches, 2) + 1.5)
    edges = np.arange(count + 1) - 0.5
    ax.pcolormesh(edges, edges, faces, edgecolor=canvas.background(), linewidth=0.6)
    points = np.column_stack(np.divmod(np.arange(count**2), count)[::-1])
    inks = colours.inks(faces).reshape(-1, 3)
    ax.add_artist(Lettering(points, texts, cell=(0.9, 0.44), inks=inks))
    ax.set(ylim=edges[[-1, 0]], aspect="equal", frame_on=False)
    ax.tick_params(length=0, labelsize=canvas.SMALL_POINTS - (count > 24))
    for axis, own, meaning in zip((ax.yaxis, ax.xaxis), labels, meanings, strict=True):
        axis.set_ticks(range(count), [shorten(name, 18) for name in own], **canvas.AS_TYPED)
        axis.set_label_text(meaning, fontsize=canvas.SMALL_POINTS, color=canvas.ink(0.65))
    for label in ax.get_xticklabels():
        label.set_rotation(
            90 * (max(map(len, labels[0][:-1]), default=0) > 2 or len(label.get_text()) > 2)
        )
    return ax
