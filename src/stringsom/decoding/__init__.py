"""N-best lists and lattices, the beam search through them, tuning of weights and word errors."""
