"""An e-book: its chapters in reading order, each read as a web page."""

import posixpath
import re
from urllib.parse import unquote
from zipfile import ZipFile

from ingest.readers import archive, markup, trees
from ingest.readers.outline import Content, Part
from ingest.readers.text import plain_text
from ingest.sections import UnreadableError

# XHTML may close any element at once, which an HTML parser would take for its start.
_SELF_CLOSED = re.compile(r"<(?!br\b)(\w+)([^<>]*)/>")


def read(data: bytes) -> Content:
    book = archive.checked(data)
    container = trees.parse(book.read("META-INF/container.xml"))
    package_path = container.findall(".//{*}rootfile")[0].attrib["full-path"]
    package = trees.parse(book.read(package_path))
    items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    encrypted = _encrypted(book)
    parts: list[Part] = []
    for reference in package.iterfind("{*}spine/{*}itemref"):
        item = items[reference.get("idref")]
        if "html" not in item.get("media-type", "") or "nav" in item.get("properties", "").split():
            continue
        relative = unquote(item.attrib["href"])
        path = posixpath.normpath(posixpath.join(posixpath.dirname(package_path), relative))
        if path in encrypted:
            raise UnreadableError("is locked by DRM; ask its publisher for an unprotected copy")
        source = _SELF_CLOSED.sub(r"<\1\2></\1>", plain_text(book.read(path)))
        parts += markup.parts(markup.parse(source))
    title = " ".join(package.findtext("{*}metadata/{*}title", "").split())
    return Content(parts, title if parts else "")


def _encrypted(book: ZipFile) -> set[str]:
    if "META-INF/encryption.xml" not in book.namelist():
        return set()
    listing = trees.parse(book.read("META-INF/encryption.xml"))
    return {unquote(entry.get("URI", "")) for entry in listing.iter("{*}CipherReference")}
