"""The course of a string map's training, from its first prototypes on, and its checkpoints."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from stringsom.errors import InputError
from stringsom.maps.batch import Bookmark, batch_map
from stringsom.maps.string_map import RoundRecord
from stringsom.maps.training.growth import first_prototypes, grow
from stringsom.maps.training.layout import lay_out
from stringsom.maps.training.plan import Recipe, Stage, layout_size, plan_stages
from stringsom.maps.training.string_samples import Pool, StringSamples
from stringsom.metrics.base import Metric
from stringsom.storage.atomic import PathLike, check_writable
from stringsom.storage.model_file import Saveable, State, checked_type, fingerprint, load
from stringsom.symbols.packed import Packed


@dataclass(frozen=True)
class Checkpoint(Saveable):
    """All that training needs in order to go on. `job` is a digest of its data and settings."""

    job: str
    seed: int
    prototypes: Packed | None = None
    costs: Metric | None = None  # If they are being learned.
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
            state.get("costs") and checked_type(state["costs"], Metric),
            int(state["stage"]),
            Bookmark(*state["bookmark"]),
            tuple(RoundRecord(*record) for record in state["history"]),
        )


def train(
    pool: Pool, recipe: Recipe, reached: Checkpoint, n_jobs: int | None
) -> Iterator[Checkpoint]:
    """Go on from `reached`, and yield the state after each round."""
    unit_classes = None
    if recipe.method != "paper" and (reached.prototypes is None or pool.classes is not None):
        sample = pool.sample(layout_size(recipe.grid, pool))
        layout = lay_out(StringSamples(sample, recipe.objective, 0, n_jobs), recipe.grid)
        unit_classes = layout.classes
        reached = replace(reached, prototypes=reached.prototypes or layout.prototypes)
    stages = plan_stages(recipe, pool, unit_classes)
    for index in range(reached.stage, len(stages)):
        grid, radii, sample_size, kind = stages[index]
        objective = recipe.objective._replace(metric=reached.costs or recipe.objective.metric)
        samples = kind(pool.sample(sample_size), objective, recipe.radius, n_jobs)
        bookmark = reached.bookmark if index == reached.stage else None
        start = samples.at_length(_start(samples, stages, index, reached))
        for done in batch_map(samples, start, grid, radii, bookmark):
            record = RoundRecord(grid.columns, grid.rows, done.radius, done.assignment.error)
            reached = replace(
                reached,
                prototypes=done.prototypes,
                costs=samples.objective.metric if recipe.learns_costs else None,
                stage=index,
                bookmark=done.bookmark,
                history=(*reached.history, record),
            )
            yield reached


def _start(samples: StringSamples, stages: list[Stage], index: int, reached: Checkpoint) -> Packed:
    """The prototypes that a stage begins with, or resumes with."""
    old, new = stages[reached.stage].grid, stages[index].grid
    if reached.prototypes is None:
        return first_prototypes(samples, new, reached.seed)
    if len(reached.prototypes) != len(old):
        raise InputError("the checkpoint does not fit the map")
    return reached.prototypes if old == new else grow(samples, reached.prototypes, old, new)
