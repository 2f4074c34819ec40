"""Recordings to symbols."""
