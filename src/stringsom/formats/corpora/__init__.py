"""Treebanks and word n-grams."""
