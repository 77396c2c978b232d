"""Commands that start the server."""

import typer

commands = typer.Typer()
