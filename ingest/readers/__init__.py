"""A reader for each format, all returning the same sections."""

from importlib import import_module
from pathlib import Path

from ingest.readers.outline import Content, outline
from ingest.sections import Reading, UnreadableError

# Modules are named rather than imported, so that only the formats met cost their import time.
_READERS = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".txt": "text",
    ".text": "text",
}


def read(path: Path) -> Reading:
    """Read a file by its suffix, or raise `UnreadableError` with the reason and the remedy."""
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise UnreadableError("is not a supported format; save it as Markdown or text")
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UnreadableError(
            f"can't be opened ({error.strerror}); check that it exists and may be read"
        ) from error
    content: Content = import_module(f"{__name__}.{reader}").read(data)
    return outline(content, path.stem)
