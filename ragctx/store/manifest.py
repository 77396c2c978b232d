"""What the index folder says of itself, so that it can be judged without being opened.

Opening a damaged Chroma store can hang or crash the process.
"""

import zlib
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from ragctx.store import keywords
from ragctx.store.documents import Edition

_FILE = "manifest.json"
_BLOCK_BYTES = 1 << 20


class Manifest(BaseModel, frozen=True):
    """`checksum` is None during a write, so a manifest left that way reveals an unclean stop."""

    library: str
    revision: int = 0
    format: int = keywords.FORMAT
    generation: str
    checksum: int | None = None

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        try:
            return cls.model_validate_json((folder / _FILE).read_bytes())
        except (OSError, ValueError):
            return None

    def write(self, folder: Path) -> None:
        draft = folder / f"{_FILE}.new"
        draft.write_text(self.model_dump_json())
        draft.replace(folder / _FILE)

    def belongs_to(self, edition: Edition) -> bool:
        """Whether this index can catch up with `edition`, as it can't after a restore."""
        same = self.library == edition.id and self.format == keywords.FORMAT
        return same and self.revision <= edition.revision

    def is_intact(self, folder: Path) -> bool:
        return self.checksum is not None and self.checksum == checksum(folder / self.generation)


def checksum(folder: Path) -> int:
    total = 0
    for file in sorted(folder.rglob("*")):
        if file.is_file() and file.suffix != ".lock":
            total = zlib.crc32(file.name.encode(), total)
            with file.open("rb") as data:
                while block := data.read(_BLOCK_BYTES):
                    total = zlib.crc32(block, total)
    return total
