"""The sample handbook, made ready to serve."""

from importlib.resources import files
from pathlib import Path

import platformdirs

from ingest.syncing import sync
from ragctx.evaluation.conversations import read_conversations
from ragctx.insights.examples import EXAMPLES
from ragctx.settings import Settings
from ragctx.text import Language
from ui.site import Sample


def demo_folder(data: Path | None, language: Language) -> Path:
    """Never a data folder itself, whose real library the samples would be mixed into."""
    parent = data.expanduser() if data else platformdirs.user_data_path("ragctx")
    return parent / f"demo-{language}"


def prepare(folder: Path, language: Language, settings: Settings) -> Sample:
    corpus = _corpus() / language
    sync([corpus / "docs"], folder, settings, collection="handbook")
    file = corpus / "conversations.jsonl"
    openings = [conversation.turns[0] for conversation in read_conversations(file)]
    # One for each document, so that they show the handbook's range.
    by_source: dict[str, str] = {}
    for turn in openings:
        if turn.evidence:
            by_source.setdefault(turn.evidence[0].source, turn.question)
    first, *others = by_source.values()
    return Sample([first, *sorted(others, key=len)][:EXAMPLES], file)


def _corpus() -> Path:
    """Inside the package in a wheel, and beside it in a checkout."""
    package = Path(str(files("ragctx")))
    return package / "corpus" if (package / "corpus").is_dir() else package.parent / "corpus"
