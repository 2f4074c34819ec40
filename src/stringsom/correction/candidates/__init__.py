"""Candidates for the words of a text, from a lexicon and from other transcripts."""
