"""Run the command line as ``python -m stringsom``."""

import sys

from stringsom.cli import main

if __name__ == "__main__":
    sys.exit(main())
