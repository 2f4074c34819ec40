"""One self-contained page on which to explore a model."""
