"""A recognizer's n-best lists and lattices."""
