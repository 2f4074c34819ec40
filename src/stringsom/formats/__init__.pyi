from .audio import transcribe
from .corpora.arpa import read_arpa, write_arpa
from .corpora.conllu import read_conllu
from .costs import read_costs
from .finnish import finnish_commands
from .hypotheses.read_options import ReadOptions
from .hypotheses.reading import read_hypotheses
from .hypotheses.results import format_results
from .hypotheses.slf import format_slf
from .lexicons.pronunciations import adapt_lexicon, read_lexicon
from .lexicons.word_list import read_word_list
from .lexicons.writing import format_lexicon, write_lexicon
from .tables.dataset import Dataset, open_dataset, read_dataset
from .tables.layout import Layout
from .tables.writing import write_table
from .transcripts.opening import open_transcript
from .transcripts.passages import CorrectedLine

__all__ = [
    "CorrectedLine",
    "Dataset",
    "Layout",
    "ReadOptions",
    "adapt_lexicon",
    "finnish_commands",
    "format_lexicon",
    "format_results",
    "format_slf",
    "open_dataset",
    "open_transcript",
    "read_arpa",
    "read_conllu",
    "read_costs",
    "read_dataset",
    "read_hypotheses",
    "read_lexicon",
    "read_word_list",
    "transcribe",
    "write_arpa",
    "write_lexicon",
    "write_table",
]
