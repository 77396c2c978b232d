"""Writing the index folder, which one process at a time may do."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ragctx.errors import StoreError
from ragctx.store.documents import Edition
from ragctx.store.keywords import KeywordIndex
from ragctx.store.library import Library
from ragctx.store.manifest import Manifest, checksum
from ragctx.store.vectors import ChromaIndex


class Owner:
    """Brings both indexes up to the library's revision. Its process must hold the index lock."""

    def __init__(self, library: Library, folder: Path) -> None:
        self._library = library
        self._folder = folder
        found = Manifest.read(folder)
        self._manifest = found if found and found.is_intact(folder) else None
        self._chroma: ChromaIndex | None = None

    def chroma_for(self, edition: Edition) -> ChromaIndex | None:
        """Chroma, if it is open and holds this library's vectors."""
        manifest = self._manifest
        return self._chroma if manifest and manifest.belongs_to(edition) else None

    def catch_up(self, *, open_chroma: bool) -> None:
        edition = self._library.edition()
        manifest = self._manifest
        if not (manifest and manifest.belongs_to(edition) and self._is_in_place(manifest)):
            self._rebuild(edition)
        elif manifest.revision < edition.revision or (open_chroma and not self._chroma):
            manifest.model_copy(update={"checksum": None}).write(self._folder)
            self._apply(manifest, edition)

    def distrust(self) -> None:
        """Makes the next catch-up a rebuild."""
        self._manifest = None

    def close(self) -> None:
        if chroma := self._chroma:
            self._chroma = None
            chroma.close()
            if self._manifest and self._is_in_place(self._manifest):
                self._seal(self._manifest)

    def _is_in_place(self, manifest: Manifest) -> bool:
        return Manifest.read(self._folder) == manifest and (
            (self._folder / manifest.generation).is_dir()
        )

    def _rebuild(self, edition: Edition) -> None:
        """Fills a new folder from the stored vectors. Readers keep the old one until it is done."""
        self.distrust()
        self.close()
        manifest = Manifest(library=edition.id, generation=uuid.uuid4().hex)
        with self._writing():
            self._sweep(keep=Manifest.read(self._folder))
            KeywordIndex(self._folder / manifest.generation / "keywords", create=True)
        self._apply(manifest, edition)
        self._sweep(keep=manifest)

    def _apply(self, manifest: Manifest, edition: Edition) -> None:
        generation = self._folder / manifest.generation
        since, until = manifest.revision, edition.revision
        stale = self._library.documents_changed(since) if since and since < until else []
        with self._writing():
            self._chroma = self._chroma or ChromaIndex(generation / "vectors")
            if since < until:
                keywords = KeywordIndex(generation / "keywords")
                keywords.update(stale, self._library.passages_changed(since, until))
                self._chroma.update(stale, self._library.passages_changed(since, until))
            self._seal(manifest.model_copy(update={"revision": until}))

    def _seal(self, manifest: Manifest) -> None:
        total = checksum(self._folder / manifest.generation)
        self._manifest = manifest.model_copy(update={"checksum": total})
        self._manifest.write(self._folder)

    def _sweep(self, keep: Manifest | None) -> None:
        for old in self._folder.glob("*/"):
            if not keep or old.name != keep.generation:
                shutil.rmtree(old, ignore_errors=True)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self.distrust()
            if not isinstance(error, Exception):
                raise
            raise StoreError(
                f"Can't write the search index in {self._folder}: {error}. The library is safe. "
                "Check the disk's free space; the next run rebuilds the index."
            ) from error
