from .arpa import read_arpa, write_arpa
from .audio import transcribe
from .conllu import read_conllu
from .dataset import Dataset, open_dataset, read_dataset
from .finnish import finnish_commands
from .hypotheses import read_hypotheses
from .layout import Layout
from .lexicon import adapt_lexicon, format_lexicon, read_lexicon, write_lexicon
from .read_options import ReadOptions
from .results import format_results
from .slf import format_slf

__all__ = [
    "Dataset",
    "Layout",
    "ReadOptions",
    "adapt_lexicon",
    "finnish_commands",
    "format_lexicon",
    "format_results",
    "format_slf",
    "open_dataset",
    "read_arpa",
    "read_conllu",
    "read_dataset",
    "read_hypotheses",
    "read_lexicon",
    "transcribe",
    "write_arpa",
    "write_lexicon",
]
