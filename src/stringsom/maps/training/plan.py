"""The stages of a string map's training: their kinds, grids, radii and samples."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from stringsom.averages.lists import Objective
from stringsom.maps import settings
from stringsom.maps.grid import Grid
from stringsom.maps.training.growth import growing_grids
from stringsom.maps.training.learning import CostLearning, CostTuning, Respelling
from stringsom.maps.training.refinement import Refinement
from stringsom.maps.training.string_samples import Pool, StringSamples
from stringsom.runtime.arrays import Array

METHODS = ("ordered", "paper")


class Recipe(NamedTuple):
    """What decides how a map is trained, besides its strings and its seed."""

    grid: Grid
    objective: Objective
    method: str
    radius: float
    order: float
    learns_costs: bool
    goes_on: bool  # From a trained map.


class Stage(NamedTuple):
    """Some rounds of one kind on one grid, with a sample of the data or with all of them."""

    grid: Grid
    radii: tuple[float, ...]
    sample_size: int
    kind: Callable[..., StringSamples] = StringSamples


def plan_stages(recipe: Recipe, pool: Pool, unit_classes: Array | None) -> list[Stage]:
    """The stages that follow the first prototypes."""
    grid = recipe.grid
    radius = recipe.radius
    is_paper = recipe.method == "paper"
    if recipe.learns_costs:
        return _learning(recipe, pool, unit_classes)
    stages = _growing(grid, radius) if is_paper and not recipe.goes_on else []
    if is_paper or radius or recipe.goes_on:
        closing = tuple(wider for wider in settings.CLOSING_RADII if wider > radius)
        stages.append(Stage(grid, closing + (radius,) * settings.MOST_FINAL_ROUNDS, len(pool)))
    if not (is_paper or radius):
        stages.append(_refining(recipe, pool))
    return stages


def layout_size(grid: Grid, pool: Pool) -> int:
    """The number of strings that are laid out."""
    return _shortened(_ordering_size(grid), grid, pool)


def _growing(final: Grid, final_radius: float) -> list[Stage]:
    stages = []
    for grid in growing_grids(final):
        radii = settings.ORDERING_RADII + (settings.SHRINKING_RADII if grid == final else ())
        stages.append(Stage(grid, tuple(max(r, final_radius) for r in radii), _ordering_size(grid)))
    return stages


def _refining(recipe: Recipe, pool: Pool) -> Stage:
    grid = recipe.grid
    radii = (0.0,) * settings.REFINING_ROUNDS
    # With a unit to spare for every string, none should have to make way for order.
    refinement = partial(Refinement, order=recipe.order if len(pool) > len(grid) else 0.0)
    return Stage(grid, radii, _refined_size(grid, pool), refinement)


def _learning(recipe: Recipe, pool: Pool, unit_classes: Array | None) -> list[Stage]:
    grid = recipe.grid
    size = _shortened(settings.FEWEST_FOR_COSTS, grid, pool)
    share = _affordable_share(pool, settings.SHORT_FOR_COSTS)
    if unit_classes is None and not recipe.radius:
        spelling = _refining(recipe, pool)
    else:  # Refinement knows neither classes nor neighbourhoods.
        respelling = partial(Respelling, unit_classes=unit_classes)
        spelling = Stage(grid, settings.RESPELLING_RADII, layout_size(grid, pool), respelling)
    learning = partial(CostLearning, unit_classes=unit_classes, context=settings.CONTEXT)
    tuning = partial(CostTuning, unit_classes=unit_classes, order=recipe.order, scale=share)
    return [
        spelling,
        Stage(grid, settings.LEARNING_RADII, size, learning),
        Stage(grid, settings.TUNING_RADII, size, tuning),
    ]


def _ordering_size(grid: Grid) -> int:
    return max(settings.FEWEST_STRINGS, settings.STRINGS_A_UNIT * len(grid))


def _refined_size(grid: Grid, pool: Pool) -> int:
    fewest, most = (count * len(grid) for count in settings.REFINED_A_UNIT)
    share = min(round(settings.REFINED_SHARE * len(pool)), most)
    return _shortened(max(settings.FEWEST_STRINGS, fewest, share), grid, pool)


def _shortened(size: int, grid: Grid, pool: Pool) -> int:
    """Long strings tell more each, and cost much more, so a sample holds fewer of them."""
    share = _affordable_share(pool, settings.SHORT)
    return max(round(size * share), settings.FEWEST_A_UNIT * len(grid))


def _affordable_share(pool: Pool, short: int) -> float:
    """1 for strings of up to `short` symbols on average, and less in proportion for longer."""
    return short / max(short, len(pool.counted.codes) / len(pool))
