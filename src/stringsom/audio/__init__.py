"""Recordings to symbols, and the recognition of spoken commands."""
