"""The most likely original of each cluster of noisy copies."""

from stringsom.averages.consensus.originals import consensus, learn_edit_model

__all__ = ["consensus", "learn_edit_model"]
