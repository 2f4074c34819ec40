"""Distances between strings, behind one protocol."""
