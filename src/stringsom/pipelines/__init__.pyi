from .evaluation import evaluation_report
from .inference import BestMatchingUnits, NearestEntries, TopLabels, write_predictions

__all__ = [
    "BestMatchingUnits",
    "NearestEntries",
    "TopLabels",
    "evaluation_report",
    "write_predictions",
]
