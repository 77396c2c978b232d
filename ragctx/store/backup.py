"""A backup is a zip file of the database, with its chats and accounts, and of the settings.

The indexes are left out, since they are rebuilt from the database. Both directions go through
SQLite itself, which is what makes them safe while a server is using the folder.
"""

import datetime
import os
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ragctx.errors import InputError, StoreError
from ragctx.store.database import BUSY_SECONDS, Database, explained, is_damage
from ragctx.store.folder import DATABASE_FILE, SETTINGS_FILE, Store, exclusively
from ragctx.store.library import Library

# Vectors hardly shrink, so squeezing harder would take longer for nothing.
_COMPRESSION = 1


def back_up(folder: Path, target: Path, settings: Path | None) -> Path:
    """Writes the file `target`, or a dated file in it if it is a folder, and returns that file."""
    database = folder / DATABASE_FILE
    if not database.is_file():
        raise InputError(f"There is no library in {folder}. Check --data.")
    try:
        if target.is_dir():
            target = _dated(target, "ragctx", ".zip")
        elif target.exists() and not _is_backup(target):
            raise InputError(f"{target} exists and is not a backup. Choose another name.")
        target.parent.mkdir(parents=True, exist_ok=True)
        _pack(database, settings, target)
    except sqlite3.Error as error:
        raise explained(database if is_damage(error) else target, error) from error
    except OSError as error:
        raise _unwritten(target, error) from error
    return target


def restore(backup: Path, folder: Path, settings: Path) -> Path | None:
    """Puts the backup in place of what `folder` holds, and returns where that was put, if any."""
    if not _is_backup(backup):
        cause = "is not a ragctx backup" if backup.exists() else "does not exist"
        raise InputError(f"{backup} {cause}. Name a file that `ragctx backup` wrote.")
    database = folder / DATABASE_FILE
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with exclusively(folder), _scratch(folder) as scratch:
            _unpack(backup, scratch)
            former = _set_aside(database, settings)
            _copy(scratch / DATABASE_FILE, database)
            if (scratch / SETTINGS_FILE).exists():
                settings.touch(mode=0o600)
                settings.write_bytes((scratch / SETTINGS_FILE).read_bytes())
    except sqlite3.Error as error:
        raise explained(database, error) from error
    except OSError as error:
        raise _unwritten(Path(error.filename or folder), error) from error
    with Store(folder) as store:
        store.indexes.refresh()
    return former


def _pack(database: Path, settings: Path | None, target: Path) -> None:
    with _scratch(target.parent) as scratch:
        with _connect(database) as connection:
            connection.execute("VACUUM INTO ?", [str(scratch / DATABASE_FILE)])
        draft = scratch / "backup.zip"
        draft.touch(mode=0o600)  # It holds people's chats, and perhaps a key.
        with draft.open("wb") as file:
            with zipfile.ZipFile(
                file, "w", zipfile.ZIP_DEFLATED, compresslevel=_COMPRESSION, strict_timestamps=False
            ) as archive:
                archive.write(scratch / DATABASE_FILE, DATABASE_FILE)
                if settings and settings.exists():
                    archive.write(settings, SETTINGS_FILE)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)


def _unpack(backup: Path, scratch: Path) -> None:
    """Leaves a database that is sound, in the current format and under a new library id."""
    unpacked = scratch / DATABASE_FILE
    try:
        with zipfile.ZipFile(backup) as archive:
            for name in {DATABASE_FILE, SETTINGS_FILE}.intersection(archive.namelist()):
                if archive.getinfo(name).file_size > shutil.disk_usage(scratch).free:
                    raise StoreError(f"There is no room in {scratch.parent}. Free some space.")
                archive.extract(name, scratch)
        with _connect(unpacked) as connection:
            connection.execute("SELECT version_num FROM alembic_version")
            if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("its database is inconsistent")
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, sqlite3.Error) as error:
        raise StoreError(
            f"{backup} is damaged: {error}. Nothing was changed; restore another backup."
        ) from error
    with closing(Database(unpacked)) as database:
        library = Library(database)
        edition = library.edition()
        library.renew(edition.embedder, edition.english)


def _set_aside(database: Path, settings: Path) -> Path | None:
    """As a backup if the database can be read, and else as the very files that it is."""
    former = _dated(database.parent, "before-restore", "")
    if database.exists():
        try:
            _pack(database, settings, former.with_suffix(".zip"))
            return former.with_suffix(".zip")
        except sqlite3.Error as error:
            if not is_damage(error):
                raise
    elif not settings.exists():
        return None
    former.mkdir(mode=0o700)
    if settings.exists():
        shutil.copy(settings, former)
    for file in database.parent.glob(f"{database.name}*"):
        file.rename(former / file.name)
    return former


def _copy(source: Path, target: Path) -> None:
    """In one transaction, so that other processes see the old data or the new and never a mix."""
    with _connect(source) as reading, _connect(target) as writing:
        reading.backup(writing)


def _is_backup(file: Path) -> bool:
    if not file.is_file():
        return False
    try:
        with zipfile.ZipFile(file) as archive:
            return DATABASE_FILE in archive.namelist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return False
    except OSError as error:
        raise InputError(f"Can't read {file}: {error.strerror}. Check its permissions.") from error


def _connect(file: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(file, timeout=BUSY_SECONDS, isolation_level=None))


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """On the same disk as the result, which the system's temporary folder may be too small for."""
    with tempfile.TemporaryDirectory(prefix=".ragctx-", dir=folder) as scratch:
        yield Path(scratch)


def _dated(folder: Path, stem: str, suffix: str) -> Path:
    return folder / f"{stem}-{datetime.datetime.now():%Y%m%d-%H%M%S-%f}{suffix}"


def _unwritten(file: Path, error: OSError) -> StoreError:
    return StoreError(
        f"Can't write {file}: {error.strerror}. Check the permissions and the disk's free space."
    )
