"""Recognizers: dictionaries of reference strings, learned from labelled samples."""

from stringsom.recognition.evaluation import ErrorReport, cross_validate, evaluate
from stringsom.recognition.lvq import StringLVQ
from stringsom.recognition.results import Explanation, History, Ranking
from stringsom.recognition.shared_costs import learn_costs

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
