"""The training of a map of strings: its start, its kinds of round, and their sequence."""
