"""The data folder and what is in it."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Self

import platformdirs
from filelock import FileLock, Timeout

from ragctx.store.database import Database, unwritable
from ragctx.store.indexes import Indexes
from ragctx.store.library import Library

SETTINGS_FILE = "ragctx.toml"
DATABASE_FILE = "ragctx.db"

log = logging.getLogger(__name__)


def data_folder(given: Path | str | None = None) -> Path:
    return Path(given).expanduser() if given else platformdirs.user_data_path("ragctx")


def settings_file(data: Path | str | None = None) -> Path | None:
    """The data folder's settings file, if it has one."""
    file = data_folder(data) / SETTINGS_FILE
    return file if file.exists() else None


@contextmanager
def exclusively(folder: Path) -> Iterator[None]:
    """Commands that change the library take turns. Chats and searches never wait for them."""
    lock = FileLock(folder / "library.lock")
    with ExitStack() as held:
        try:
            held.enter_context(lock.acquire(timeout=0))
        except Timeout:
            log.warning("Another ingest or command is changing the library. Waiting for it to end.")
            held.enter_context(lock)
        except OSError as error:
            raise unwritable(folder, error) from error
        yield


class Store:
    """An open data folder. Close it, or use it in a `with` block."""

    def __init__(self, folder: Path | str | None = None) -> None:
        self.folder = data_folder(folder).absolute()
        self.database = Database(self.folder / DATABASE_FILE)
        self.library = Library(self.database)
        self.indexes = Indexes(self.library, self.folder / "index")

    def exclusively(self) -> AbstractContextManager[None]:
        return exclusively(self.folder)

    def close(self) -> None:
        self.indexes.close()
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
