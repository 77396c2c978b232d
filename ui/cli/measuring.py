"""Commands that play labelled conversations."""

from contextlib import closing
from pathlib import Path

import typer

from ui.cli.options import Collections, Config, Data, settings_for
from ui.cli.printing import print_json

commands = typer.Typer()


@commands.command()
def replay(
    file: Path, collections: Collections = None, data: Data = None, config: Config = None
) -> None:
    """Play a conversations file, and print one turn record a line."""
    from ragctx.evaluation.conversations import read_conversations
    from ragctx.evaluation.replay import replay
    from ragctx.runtime import Runtime

    settings, conversations = settings_for(data, config), read_conversations(file)
    with closing(Runtime(data)) as runtime:
        for turn in replay(runtime, conversations, settings, collections):
            print_json(turn)
