"""The options for reading a recognizer's files. Apart, so that ``--help`` loads no readers."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ReadOptions:
    """What a recognizer's files do not say themselves.

    Parameters
    ----------
    scores
        What the scores in JSON Lines are: log, probability, pocketsphinx or auto.
    references
        A file of "id text" lines with what was really said.
    words
        Kaldi's words.txt; by default the one beside the input.
    lm_costs
        The file of language model costs of Kaldi's n-best lists.
    acoustic_costs
        The file of their acoustic costs.
    acoustic_scale
        The factor on acoustic scores; by default 0.1 for Kaldi and acscale / lmscale for SLF.
    lm_scale
        The factor on the recognizer's own language model scores; 0 drops them.
    encoding
        The encoding of files that are not UTF-8, such as cp1252.
    """

    scores: str = "auto"
    references: Path | None = None
    words: Path | None = None
    lm_costs: Path | None = None
    acoustic_costs: Path | None = None
    acoustic_scale: float | None = None
    lm_scale: float | None = None
    encoding: str | None = None
