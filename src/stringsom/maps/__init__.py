"""Self-organizing maps of strings and of vectors."""
