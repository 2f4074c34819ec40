"""The most likely original of each cluster of noisy copies."""

from stringsom.averages.consensus.report import (
    ConsensusReport,
    consensus,
    consensus_report,
    learn_edit_model,
)

__all__ = ["ConsensusReport", "consensus", "consensus_report", "learn_edit_model"]
