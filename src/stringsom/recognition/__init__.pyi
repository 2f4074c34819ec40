from .evaluation import ErrorReport, cross_validate, evaluate
from .lvq import StringLVQ
from .results import Explanation, History, Ranking
from .shared_costs import learn_costs

__all__ = [
    "ErrorReport",
    "Explanation",
    "History",
    "Ranking",
    "StringLVQ",
    "cross_validate",
    "evaluate",
    "learn_costs",
]
