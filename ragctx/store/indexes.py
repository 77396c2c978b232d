"""The keyword and vector indexes as one process sees them, whether it owns them or not.

Embedded Chroma corrupts silently when two processes open it, so only the holder of the index
lock ever does. Any other process reads tantivy and scans the stored vectors, and never waits.
"""

import logging
import threading
from collections.abc import Collection
from pathlib import Path

from filelock import FileLock, Timeout

from ragctx.errors import StoreError
from ragctx.models.protocols import Vectors
from ragctx.store.documents import Edition
from ragctx.store.keywords import KeywordIndex
from ragctx.store.library import Library
from ragctx.store.manifest import Manifest
from ragctx.store.ownership import Owner
from ragctx.store.vectors import ExactScan

# How soon an owner sees another process's ingest, against how often it asks SQL.
_POLL_SECONDS = 0.5
# After a failed write, such as on a full disk, trying again at once would only fill the log.
_RETRY_SECONDS = 10

log = logging.getLogger(__name__)


class Indexes:
    def __init__(self, library: Library, folder: Path) -> None:
        self._library = library
        self._folder = folder
        # Beside the folder, so that deleting the folder can't make two owners.
        self._lock = FileLock(folder.with_suffix(".lock"), timeout=0, thread_local=False)
        self._writing = threading.RLock()
        self._owner: Owner | None = None
        self._keeper: threading.Thread | None = None
        self._closing = threading.Event()
        self._scan = ExactScan(library)
        self._keywords: tuple[tuple[str, int], KeywordIndex] | None = None

    def refresh(self) -> None:
        """Catches up with SQL, unless another process owns the folder and so will."""
        with self._writing:
            while self._acquire():
                assert self._owner
                try:
                    self._owner.catch_up(open_chroma=self._keeper is not None)
                finally:
                    if not self._keeper:
                        self._release()
                # An ingest that ended just now found the lock taken, and relies on us.
                if self._keeper or self.is_current():
                    return

    def keep_fresh(self) -> None:
        """Until closed, keeps trying to own the folder and to follow the library."""
        if not self._keeper:
            self._keeper = threading.Thread(target=self._keep, name="indexes", daemon=True)
            self._keeper.start()

    def is_current(self) -> bool:
        manifest, edition = Manifest.read(self._folder), self._library.edition()
        return bool(
            manifest and manifest.belongs_to(edition) and manifest.revision == edition.revision
        )

    def keywords(self, edition: Edition) -> KeywordIndex:
        manifest = Manifest.read(self._folder)
        if not manifest or not manifest.belongs_to(edition):
            raise StoreError("The keyword index is being rebuilt.")
        version, opened = (manifest.generation, manifest.revision), self._keywords
        if not opened or opened[0] != version:
            index = KeywordIndex(self._folder / manifest.generation / "keywords")
            opened = self._keywords = (version, index)
        return opened[1]

    def nearest(
        self, edition: Edition, vector: Vectors, collections: Collection[str], limit: int
    ) -> list[int]:
        """The ids of the passages nearest to `vector`."""
        owner = self._owner
        if owner and (chroma := owner.chroma_for(edition)):
            self._scan.forget()
            try:
                return chroma.search(vector, collections, limit)
            except Exception:
                log.warning("Chroma failed, so the search index will be rebuilt.", exc_info=True)
                owner.distrust()
        return self._scan.search(edition, vector, collections, limit)

    def close(self) -> None:
        self._closing.set()
        if self._keeper:
            self._keeper.join()
        with self._writing:
            self._release()

    def _keep(self) -> None:
        pause = 0.0
        while not self._closing.wait(pause):
            try:
                self.refresh()
                pause = _POLL_SECONDS
            except (StoreError, OSError) as error:
                log.error("%s", error)
                pause = _RETRY_SECONDS

    def _acquire(self) -> bool:
        if not self._owner:
            try:
                self._lock.acquire()
            except Timeout:
                return False
            self._owner = Owner(self._library, self._folder)
        return True

    def _release(self) -> None:
        if owner := self._owner:
            self._owner = None
            try:
                owner.close()
            finally:
                self._lock.release()
