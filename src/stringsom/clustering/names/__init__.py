"""Group the variants of each name, or any other strings, by average linkage."""
