"""Figures, a page to explore, and text for the terminal.

Each figure takes Matplotlib axes as `ax` and returns them. Without `ax` it makes a figure of a size
that suits it. `save` writes any of them, or the page, to a file.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
