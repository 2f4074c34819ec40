"""Writing files safely, and the one format that every model is saved in."""
