"""`python app.py` is `microdash serve`."""

import sys

from microdash.cli import main

if __name__ == "__main__":
    sys.exit(main(["serve", *sys.argv[1:]]))
