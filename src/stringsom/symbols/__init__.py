"""Alphabets, and strings packed into one integer array. Text becomes integers here."""
