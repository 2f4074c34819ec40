"""`lay_out` and `score` for the costs of any scorer, in Python and in kernels."""

from typing import TypeAlias

from stringsom.averages.scorers import ngrams, positions, tables, trial, unit
from stringsom.averages.scorers.columns import EditWeights
from stringsom.averages.scorers.members import Members
from stringsom.runtime.generics import by_type

Costs: TypeAlias = (
    unit.UnitCosts | EditWeights | ngrams.GramCosts | positions.PositionCosts | trial.TrialCosts
)

lay_out = by_type(
    {
        unit.UnitCosts: unit.lay_out,
        EditWeights: tables.lay_out,
        ngrams.GramCosts: ngrams.lay_out,
        positions.PositionCosts: positions.lay_out,
        trial.TrialCosts: trial.lay_out,
    }
)
score = by_type(
    {
        unit.UnitProblem: unit.score,
        tables.TableProblem: tables.score,
        ngrams.GramProblem: ngrams.score,
        Members: positions.score,
        trial.TrialProblem: trial.score,
    }
)
