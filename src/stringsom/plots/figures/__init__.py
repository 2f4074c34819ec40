"""The Matplotlib figures, one module for each subject."""
