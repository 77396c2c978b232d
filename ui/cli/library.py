"""Commands that fill the library and show what it holds."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ragctx.errors import RagctxError
from ui.cli.options import Config, Data, Json, settings_for, store_for
from ui.cli.printing import print_json, print_passages, say
from ui.cli.progress import progress_bar

if TYPE_CHECKING:
    from ingest.report import Problem, Report
    from ingest.status import CollectionStatus

commands = typer.Typer()

Where = Annotated[str | None, typer.Option(metavar="NAME", help="The collection to look in.")]


@commands.command()
def ingest(
    paths: Annotated[list[str], typer.Argument(help="Files and folders.")],
    collection: Annotated[str, typer.Option(metavar="NAME", help="Where they go.")] = "default",
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="Leave out what matches. May be repeated."),
    ] = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Remove the documents of a missing or empty folder.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")
    ] = False,
    watch: Annotated[
        bool, typer.Option("--watch", help="Keep running, and sync whenever a file changes.")
    ] = False,
    json: Json = False,
    data: Data = None,
    config: Config = None,
) -> None:
    """Sync files and folders into the library."""
    from ingest.syncing import sync
    from ingest.watching import watched

    settings = settings_for(data, config)

    def once() -> "Report":
        with progress_bar("Ingesting", "files") as progress:
            return sync(
                paths,
                data,
                settings,
                collection=collection,
                exclude=exclude or (),
                prune=prune,
                dry_run=dry_run,
                progress=progress,
            )

    for report in watched(once, paths, exclude or (), data) if watch else [once()]:
        if json:
            print_json(report)
        else:
            _print_report(report, dry_run)
        if report.problems and not watch:
            raise typer.Exit(1)


@commands.command()
def status(
    documents: Annotated[bool, typer.Option("--documents", help="List every document.")] = False,
    json: Json = False,
    data: Data = None,
    config: Config = None,
) -> None:
    """Show the collections, their problems and the models."""
    from ingest.status import status_of
    from ragctx.store.folder import Store

    settings = settings_for(data, config)
    with Store(data, settings.store) as store:
        found = status_of(store, settings, with_documents=documents)
    if json:
        print_json(found)
        return
    say(f"Data      {found.data}")
    say(f"Database  {found.database}")
    say(f"Chroma    {found.chroma or 'embedded'}")
    say(f"Embedder  {found.embedder or 'none yet'}")
    say(f"Reranker  {found.reranker or 'none'}")
    say(f"LLM       {found.llm or 'none, so answers quote the documents'}")
    say(f"Index     {'up to date' if found.index_is_current else 'behind; it catches up on use'}")
    for collection in found.collections:
        _print_collection(collection)
    if not found.collections:
        say("\nThe library is empty. Fill it with `ragctx ingest FOLDER`.")


@commands.command()
def show(
    source: Annotated[str, typer.Argument(help="Its path in the folder that was ingested.")],
    collection: Where = None,
    json: Json = False,
    data: Data = None,
    config: Config = None,
) -> None:
    """Print a document as it was read."""
    with store_for(data, config) as store:
        document = store.library.find(source, collection)
        passages = [stored.passage for stored in store.library.passages_of(document)]
    if not document.digest:
        raise RagctxError(f"{document.source} {document.problem}.")
    if json:
        print_json(passages)
    else:
        print_passages(passages)


@commands.command()
def remove(
    sources: Annotated[
        list[str] | None, typer.Argument(help="Documents. With none, the whole collection goes.")
    ] = None,
    collection: Where = None,
    data: Data = None,
    config: Config = None,
) -> None:
    """Delete documents or a collection from the library. The files stay."""
    from ingest import removing

    with store_for(data, config) as store:
        gone = removing.remove(store, sources or (), collection)
    say(
        f"Removed {_count(len(gone), 'document')}. A later ingest adds a file again unless it is "
        "deleted or excluded."
    )


def _print_report(report: "Report", dry_run: bool) -> None:
    if dry_run:
        for change in report.changes:
            say(f"{change.action:8} {Path(change.root, change.source)}")
    _print_problems(report.problems)
    for notice in report.notices:
        say(notice)
    say(
        f"{'Dry run: ' if dry_run else ''}{report.added:,} added, {report.updated:,} updated, "
        f"{report.removed:,} removed, {report.unchanged:,} unchanged, "
        f"{_count(len(report.problems), 'problem')}; "
        f"{_count(report.chunks, 'chunk')} in the collection."
    )


def _print_collection(collection: "CollectionStatus") -> None:
    say(
        f"\n{collection.name}: {_count(collection.documents, 'document')}, "
        f"{_count(collection.chunks, 'chunk')}, {_count(len(collection.problems), 'problem')}"
    )
    for folder in collection.folders:
        say(f"  from {folder}")
    for entry in collection.listing or ():
        say(f"  {Path(entry.root, entry.source)}: {entry.title} ({_count(entry.chunks, 'chunk')})")
    _print_problems(collection.problems, "  ")


def _print_problems(problems: Iterable["Problem"], indent: str = "") -> None:
    for problem in problems:
        say(f"{indent}! {Path(problem.root, problem.source)} {problem.reason}")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
