"""Commands that start the server."""

import socket
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ragctx.errors import InputError
from ui.cli.options import Config, Data
from ui.listening import listen, url_of

if TYPE_CHECKING:
    from ragctx.settings.editing import SettingsFile
    from ui.site import Site

commands = typer.Typer()

_LOOPBACK = "127.0.0.1"
_PORT = 7860
Port = Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 picks a free one.")]


@commands.command()
def demo(
    lang: Annotated[
        Literal["en", "zh"], typer.Option(case_sensitive=False, help="The handbook's language.")
    ] = "en",
    port: Port = _PORT,
    data: Data = None,
    config: Config = None,
) -> None:
    """Chat with a sample handbook, in a data folder of its own."""
    from ragctx.runtime import Runtime
    from ui.demo import demo_folder, prepare
    from ui.site import Site

    folder = demo_folder(data, lang)
    file = _settings_file(folder, config)
    with listen(_LOOPBACK, port) as listener:
        print("Reading the sample handbook. A first start downloads two models.", file=sys.stderr)
        sample = prepare(folder, lang, file.current)
        with closing(Runtime(folder)) as runtime:
            _run(Site(runtime, file, sample=sample), _LOOPBACK, listener)


@commands.command()
def serve(
    host: Annotated[str, typer.Option(metavar="H", help="The address to listen on.")] = _LOOPBACK,
    port: Port = _PORT,
    no_login: Annotated[
        bool, typer.Option("--no-login", help="With no users, let other machines chat anyway.")
    ] = False,
    data: Data = None,
    config: Config = None,
) -> None:
    """Serve the web app."""
    from ragctx.runtime import Runtime
    from ui.guard import is_loopback
    from ui.site import Site

    file = _settings_file(data, config)
    with closing(Runtime(data)) as runtime:
        site = Site(runtime, file, public=no_login)
        if not (is_loopback(host) or site.has_login or no_login):
            raise InputError(
                f"There are no users, so anyone who reaches {host} could read the library. "
                "Add one with `ragctx users add NAME`, or pass --no-login if you mean that."
            )
        with listen(host, port) as listener:
            _run(site, host, listener)


def _settings_file(data: Path | None, config: Path | None) -> "SettingsFile":
    from ragctx.settings.editing import SettingsFile
    from ragctx.settings.loading import read_file
    from ragctx.store.folder import SETTINGS_FILE, data_folder

    if config:
        read_file(config)  # A file that is named must exist.
    return SettingsFile(config or data_folder(data) / SETTINGS_FILE)


def _run(site: "Site", host: str, listener: socket.socket) -> None:
    from ui.server import create_app, run

    print("Loading the models.", file=sys.stderr)
    site.runtime.warm_up(site.file.current)
    app = create_app(site, host)
    print(f"\n  ragctx is ready at {url_of(listener)}\n  Ctrl-C stops it.\n", file=sys.stderr)
    run(app, listener)
