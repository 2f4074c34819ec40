from .averaging import GroupAverages, average_groups
from .clustering import write_clusters
from .correction import CorrectionSummary, correct_file, correct_transcript, fit_transcript
from .dictionaries import index_entries
from .evaluation import evaluation_report
from .inference import BestMatchingUnits, Finds, TopLabels, write_predictions
from .lookup import NearestEntries, write_matches
from .training import train_recognizer

__all__ = [
    "BestMatchingUnits",
    "CorrectionSummary",
    "Finds",
    "GroupAverages",
    "NearestEntries",
    "TopLabels",
    "average_groups",
    "correct_file",
    "correct_transcript",
    "evaluation_report",
    "fit_transcript",
    "index_entries",
    "train_recognizer",
    "write_clusters",
    "write_matches",
    "write_predictions",
]
