"""One sync, from start to end."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from ingest.acronyms import acronyms
from ingest.chunking import chunk
from ingest.readers import read
from ingest.sections import UnreadableError
from ragctx.errors import InputError
from ragctx.models.defaults import embedder_name
from ragctx.models.loading import load_embedder
from ragctx.passage import Passage
from ragctx.settings import Settings
from ragctx.store.documents import Document, passage_digest, searchable
from ragctx.store.folder import Store
from ragctx.text import language_of


@dataclass
class Report:
    added: int = 0
    updated: int = 0
    removed: int = 0
    unchanged: int = 0
    chunks: int = 0
    problems: list[dict[str, str]] = field(default_factory=list)


def sync(
    paths: Iterable[Path | str],
    data: Path | str | None = None,
    settings: Settings | None = None,
    *,
    collection: str = "default",
) -> Report:
    report = Report()
    with Store(data) as store:
        library = store.library
        for path in (Path(path).resolve() for path in paths):
            if not path.exists():
                raise InputError(f"{path} does not exist. Check the path.")
            folder = path if path.is_dir() else path.parent
            files = sorted(f for f in path.rglob("*") if f.is_file()) if path.is_dir() else [path]
            known = {d.source: d for d in library.documents(collection) if d.folder == str(folder)}
            for file in files:
                source = file.relative_to(folder).as_posix()
                old = known.pop(source, None)
                digest = hashlib.sha256(file.read_bytes()).hexdigest()
                if old and old.digest == digest:
                    report.unchanged += 1
                    continue
                try:
                    reading = read(file)
                except UnreadableError as error:
                    report.problems.append({"source": source, "reason": str(error)})
                    continue
                passages = [
                    Passage(text=c.text, heading=c.heading, page=c.page) for c in chunk(reading)
                ]
                text = "\n".join(map(searchable, passages))
                edition = library.edition()
                name = embedder_name(
                    settings or Settings(), edition.embedder, language_of(text) == "en"
                )
                library.choose_embedder(name, language_of(text) == "en")
                vectors = library.vectors([passage_digest(p) for p in passages])
                if new := {
                    passage_digest(p): searchable(p)
                    for p in passages
                    if passage_digest(p) not in vectors
                }:
                    vectors |= zip(
                        new, load_embedder(name).embed_passages(list(new.values())), strict=True
                    )
                document = Document(collection, str(folder), source, reading.title, reading.date)
                document = replace(document, digest=digest, acronyms=acronyms(text))
                library.put(document, [(p, vectors[passage_digest(p)]) for p in passages])
                report.updated += bool(old)
                report.added += not old
            if path.is_dir():
                library.remove(list(known.values()))
                report.removed += len(known)
        counts = library.passage_counts()
        report.chunks = sum(counts.get(d.id or 0, 0) for d in library.documents(collection))
        store.indexes.refresh()
    return report
