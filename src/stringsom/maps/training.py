"""The course of a string map's training: its stages, their radii, and checkpoints."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

from stringsom.averages.lists import Objective
from stringsom.errors import InputError
from stringsom.maps import settings
from stringsom.maps.batch import Bookmark, batch_map
from stringsom.maps.grid import Grid
from stringsom.maps.growth import first_prototypes, grow, growing_grids
from stringsom.maps.string_map import RoundRecord
from stringsom.maps.string_samples import Pool, StringSamples
from stringsom.storage.atomic import PathLike, check_writable
from stringsom.storage.model_file import Saveable, State, checked_type, fingerprint, load
from stringsom.symbols.packed import Packed


class Stage(NamedTuple):
    """Some rounds on one grid, with a sample of the data or with all of them."""

    grid: Grid
    radii: tuple[float, ...]
    sample_size: int


@dataclass(frozen=True)
class Checkpoint(Saveable):
    """All that training needs in order to go on. `job` is a digest of its data and settings."""

    job: str
    seed: int
    prototypes: Packed | None = None
    stage: int = 0
    bookmark: Bookmark | None = None
    history: tuple[RoundRecord, ...] = ()

    def resumed(self, path: PathLike, job: object) -> "Checkpoint":
        """What an earlier run of `job` left at `path`, or else this start, marked as that job's."""
        check_writable(path)
        digest = fingerprint(job)
        if not Path(path).exists():
            return replace(self, job=digest)
        found = load(path)
        if not isinstance(found, Checkpoint) or found.job != digest:
            raise InputError(
                f"{path} is not a checkpoint of these strings and settings: "
                "remove it, or name another file"
            )
        return found

    @classmethod
    def _from_state(cls, state: State) -> Self:
        return cls(
            str(state["job"]),
            int(state["seed"]),
            checked_type(state["prototypes"], Packed),
            int(state["stage"]),
            Bookmark(*state["bookmark"]),
            tuple(RoundRecord(*record) for record in state["history"]),
        )


def plan_stages(
    grid: Grid, final_radius: float, string_count: int, is_ordered: bool
) -> list[Stage]:
    """Grow to `grid` on samples, unless the map `is_ordered` already; then settle on all data."""
    stages = []
    for step in [] if is_ordered else growing_grids(grid):
        radii = settings.ORDERING_RADII + (settings.SHRINKING_RADII if step == grid else ())
        sample_size = max(settings.FEWEST_STRINGS, settings.STRINGS_A_UNIT * len(step))
        stages.append(Stage(step, tuple(max(r, final_radius) for r in radii), sample_size))
    closing = tuple(radius for radius in settings.CLOSING_RADII if radius > final_radius)
    return [
        *stages,
        Stage(grid, closing + (final_radius,) * settings.MOST_FINAL_ROUNDS, string_count),
    ]


def train(
    pool: Pool, objective: Objective, stages: list[Stage], reached: Checkpoint, n_jobs: int | None
) -> Iterator[Checkpoint]:
    """Go on from `reached`, and yield the state after each round."""
    prototypes, bookmark = reached.prototypes, reached.bookmark
    for index in range(reached.stage, len(stages)):
        grid, radii, sample_size = stages[index]
        samples = StringSamples(pool.sample(sample_size), objective, stages[-1].radii[-1], n_jobs)
        if prototypes is None:
            prototypes = first_prototypes(samples, grid, reached.seed)
        elif index > reached.stage and grid != stages[index - 1].grid:
            prototypes = grow(samples, prototypes, stages[index - 1].grid, grid)
        if len(prototypes) != len(grid):
            raise InputError("the checkpoint does not fit the map")
        for done in batch_map(samples, prototypes, grid, radii, bookmark):
            prototypes = done.prototypes
            record = RoundRecord(grid.columns, grid.rows, done.radius, done.assignment.error)
            reached = replace(
                reached,
                prototypes=prototypes,
                stage=index,
                bookmark=done.bookmark,
                history=(*reached.history, record),
            )
            yield reached
        bookmark = None
