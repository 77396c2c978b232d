"""Transactions on the SQL store, whose failures come out as a StoreError."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock
from sqlalchemy.dialects.postgresql import JSONB

from ragctx.errors import StoreError
from ragctx.store import migrations

metadata = sa.MetaData()
Json = sa.JSON().with_variant(JSONB(), "postgresql")

# How long a writer waits for another one. Writes are short, so this only bounds a fault.
BUSY_SECONDS = 30


class Database:
    """An open store, migrated to the current format."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(file)),
            connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
            max_overflow=-1,
        )
        sa.event.listen(self._engine, "connect", _configure)
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            # SQLite fails, rather than waits, when two processes turn a new file to WAL at once.
            with FileLock(file.with_suffix(".lock")):
                self._migrate()
        except OSError as error:
            raise unwritable(file.parent, error) from error

    def read(self) -> AbstractContextManager[sa.Connection]:
        """A consistent view, which never waits for a writer."""
        return self._transaction("BEGIN")

    def write(self) -> AbstractContextManager[sa.Connection]:
        """A transaction that is committed whole or not at all."""
        return self._transaction("BEGIN IMMEDIATE")

    def verify(self) -> None:
        """Reads the whole file, and proves that it can be written."""
        with self.read() as connection:
            verdict = connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar_one()
        if verdict != "ok":
            raise _damaged(self.file, " ".join(verdict.split()))
        with self.write():
            pass

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self) -> None:
        with self.read() as connection:
            current = migrations.is_current(connection)
        if not current:
            with self.write() as connection:
                migrations.upgrade(connection)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sa.Connection]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except (sa.exc.IntegrityError, sa.exc.ProgrammingError):
            raise
        except sa.exc.DatabaseError as error:
            raise explained(self.file, error.orig) from error


def explained(file: Path, error: BaseException | None) -> StoreError:
    """One of SQLite's errors, with its remedy."""
    if is_damage(error):
        return _damaged(file, error)
    return StoreError(
        f"Can't use {file}: {error}. What was stored before is safe. Check the disk's free space "
        "and the folder's permissions, and try again."
    )


def is_damage(error: BaseException | None) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def unwritable(folder: Path, error: OSError) -> StoreError:
    return StoreError(
        f"Can't write in the data folder {folder}: {error.strerror}. Check its permissions and "
        "the disk's free space, or choose another with --data."
    )


def _damaged(file: Path, cause: object) -> StoreError:
    return StoreError(f"{file} is damaged: {cause}. Run `ragctx restore BACKUP`.")


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")
    # Or the text of a removed document or chat would stay readable in the file's free pages.
    connection.execute("PRAGMA secure_delete = ON")
