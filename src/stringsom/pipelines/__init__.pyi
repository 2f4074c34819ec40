from .averaging import GroupAverages, average_groups
from .correction import CorrectionSummary, correct_file, correct_transcript, fit_transcript
from .evaluation import evaluation_report
from .inference import BestMatchingUnits, NearestEntries, TopLabels, write_predictions

__all__ = [
    "BestMatchingUnits",
    "CorrectionSummary",
    "GroupAverages",
    "NearestEntries",
    "TopLabels",
    "average_groups",
    "correct_file",
    "correct_transcript",
    "evaluation_report",
    "fit_transcript",
    "write_predictions",
]
