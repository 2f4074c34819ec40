"""Means, medians and the consensus of strings."""
