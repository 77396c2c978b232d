"""Commands that fill the library and show what it holds."""

from pathlib import Path
from typing import Annotated

import typer

from ui.cli.options import Config, Data, Json, settings_for
from ui.cli.printing import print_json, print_passages, say

commands = typer.Typer()


@commands.command()
def ingest(
    paths: list[Path],
    collection: Annotated[str, typer.Option(metavar="NAME", help="Where they go.")] = "default",
    json: Json = False,
    data: Data = None,
    config: Config = None,
) -> None:
    """Sync files and folders into the library."""
    from ingest import sync

    report = sync(paths, data, settings_for(data, config), collection=collection)
    if json:
        print_json(report)
    else:
        say(str(report))
    if report.problems:
        raise typer.Exit(1)


@commands.command()
def show(
    source: str,
    collection: Annotated[str | None, typer.Option(metavar="NAME", help="Where it is.")] = None,
    json: Json = False,
    data: Data = None,
    config: Config = None,
) -> None:
    """Print a document as it was read."""
    from ragctx.store.folder import Store

    settings_for(data, config)
    with Store(data) as store:
        document = store.library.find(source, collection)
        passages = [stored.passage for stored in store.library.passages_of(document)]
    if json:
        print_json(passages)
    else:
        print_passages(passages)
