"""Transactions on the SQL store, whose failures come out as a StoreError."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB

from ragctx.errors import StoreError
from ragctx.store import migrations

metadata = sa.MetaData()
Json = sa.JSON().with_variant(JSONB(), "postgresql")

# How long a writer waits for another one. Writes are short, so this only bounds a fault.
_BUSY_SECONDS = 30


class Database:
    """An open store, migrated to the current format."""

    def __init__(self, file: Path) -> None:
        self.file = file
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(
                f"Can't use {file.parent} as the data folder: {error.strerror}. "
                "Choose another with --data."
            ) from error
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(file)),
            connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None},
            max_overflow=-1,
        )
        sa.event.listen(self._engine, "connect", _configure)
        with self.read() as connection:
            current = migrations.is_current(connection)
        if not current:
            with self.write() as connection:
                migrations.upgrade(connection)

    def read(self) -> AbstractContextManager[sa.Connection]:
        """A consistent view, which never waits for a writer."""
        return self._transaction("BEGIN")

    def write(self) -> AbstractContextManager[sa.Connection]:
        """A transaction that is committed whole or not at all."""
        return self._transaction("BEGIN IMMEDIATE")

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sa.Connection]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except (sa.exc.IntegrityError, sa.exc.ProgrammingError):
            raise
        except sa.exc.DatabaseError as error:
            raise StoreError(
                f"Can't use {self.file}: {error.orig}. Nothing was changed. Check the disk's free "
                "space and the folder's permissions, or restore a backup if the file is damaged."
            ) from error


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")
