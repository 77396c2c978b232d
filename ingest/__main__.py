"""`python -m ingest` is `ragctx ingest`."""

import sys

from ui.cli import main

main(["ingest", *sys.argv[1:]])
