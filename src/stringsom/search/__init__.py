"""The nearest references: by a blocked scan or through an index."""
