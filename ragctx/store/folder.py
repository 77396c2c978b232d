"""The data folder and what is in it."""

from pathlib import Path
from typing import Self

import platformdirs

from ragctx.store.database import Database
from ragctx.store.indexes import Indexes
from ragctx.store.library import Library

SETTINGS_FILE = "ragctx.toml"


def data_folder(given: Path | str | None = None) -> Path:
    return Path(given).expanduser() if given else platformdirs.user_data_path("ragctx")


def settings_file(data: Path | str | None = None) -> Path | None:
    """The data folder's settings file, if it has one."""
    file = data_folder(data) / SETTINGS_FILE
    return file if file.exists() else None


class Store:
    """An open data folder. Close it, or use it in a `with` block."""

    def __init__(self, folder: Path | str | None = None) -> None:
        self.folder = data_folder(folder).absolute()
        self.database = Database(self.folder / "ragctx.db")
        self.library = Library(self.database)
        self.indexes = Indexes(self.library, self.folder / "index")

    def close(self) -> None:
        self.indexes.close()
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
