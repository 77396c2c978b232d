"""The command that reads the context engine's audit log."""

from contextlib import closing
from typing import Annotated

import typer

from ui.cli.options import Config, Data, settings_for
from ui.cli.printing import print_json

commands = typer.Typer()


@commands.command()
def audit(
    user: Annotated[str | None, typer.Option(metavar="NAME", help="Only this user's.")] = None,
    chat: Annotated[str | None, typer.Option(metavar="ID", help="Only this chat's.")] = None,
    data: Data = None,
    config: Config = None,
) -> None:
    """Print the audit log as JSON lines, without message text or the values of facts."""
    from ragctx.store.audit import entries
    from ragctx.store.folder import data_folder, open_database

    database = open_database(data_folder(data), settings_for(data, config).store)
    with closing(database), database.read() as connection:
        for entry in entries(connection, user, chat):
            print_json(entry.without_content())
