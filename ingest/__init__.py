"""Files become sections, sections become passages, and passages go to the store.

`sync` is imported on first use, because the parser process imports this package too.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ingest.syncing import sync

__all__ = ["sync"]


def __getattr__(name: str) -> object:
    if name == "sync":
        from ingest.syncing import sync

        return sync
    raise AttributeError(f"module 'ingest' has no attribute {name!r}")
