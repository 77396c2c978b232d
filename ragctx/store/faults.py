"""Failures of the data folder, each with its remedy."""

from pathlib import Path

from ragctx.errors import StoreError


class UnusableError(StoreError):
    """The database is damaged or from a newer ragctx, so trying again won't help."""


def unwritable(folder: Path, error: OSError) -> StoreError:
    return StoreError(
        f"Can't write in the data folder {folder}: {error.strerror}. Check its permissions and "
        "the disk's free space, or choose another with --data."
    )
