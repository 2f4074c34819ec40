"""For each metric, a way to rule out most references without measuring them."""
