"""`python -m ui.cli` is the `ragctx` command."""

from ui.cli import main

main()
