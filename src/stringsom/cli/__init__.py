"""The ``stringsom`` command."""

from stringsom.cli.app import main

__all__ = ["main"]
