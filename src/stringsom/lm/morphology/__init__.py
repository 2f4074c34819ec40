"""Word classes, and which of them a word may have."""
