"""Pair and profile hidden Markov models: forward, forward-backward, Viterbi and their training."""
