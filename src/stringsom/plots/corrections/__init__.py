"""Corrections shown to a reader: as a diff in the terminal, or as a page."""
