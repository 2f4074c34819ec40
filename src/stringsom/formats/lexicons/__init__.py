"""Pronunciation dictionaries and lists of words."""
