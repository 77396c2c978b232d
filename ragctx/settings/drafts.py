"""Changes that hold for their author alone, until they are saved."""

import threading
from typing import Any

from ragctx.errors import InputError, SettingsError
from ragctx.settings.editing import Changes, SettingsFile, value_of
from ragctx.settings.schema import Settings

# What a draft may change, by subject. Keys, access and the embedder are for the file alone.
TUNABLE = {
    "retrieval": ("retrieval.top_k", "retrieval.timeout_ms", "retrieval.rerank", "retrieval.rewrite"),
    "budget": ("context.window", "context.reserve_output", "context.preset"),
    "history": ("context.mode", "context.recent_turns"),
    "abstention": ("answer.min_confidence", "answer.contact"),
    "model": (
        "llm.model",
        "llm.base_url",
        "llm.timeout_s",
        "llm.temperature",
        "llm.summary_model",
        "llm.refine",
    ),
}


class Drafts:
    """Kept in memory: a restart discards them."""

    def __init__(self, file: SettingsFile) -> None:
        self._file = file
        self._drafts: dict[str, dict[str, Any]] = {}
        self._lock = threading.Lock()

    def changes(self, author: str) -> Changes:
        return self._drafts.get(author, {})

    def settings(self, author: str) -> Settings:
        try:
            return self._file.preview(self.changes(author))
        except SettingsError as error:
            self.discard(author)
            raise SettingsError(f"Your draft no longer fits, and was discarded. {error}") from None

    def edit(self, author: str, changes: Changes) -> None:
        """Takes all of the changes, validated as in the file, or none."""
        locked = self._file.locked()
        for key in changes:
            if not any(key in keys for keys in TUNABLE.values()):
                raise InputError(f"{key} can't be changed here. Edit {self._file.path.name}.")
            if key in locked:
                raise InputError(f"{key} is fixed by {locked[key]}. Change it where that is set.")
        with self._lock:
            wanted = {**self.changes(author), **changes}
            draft, current = self._file.preview(wanted), self._file.current
            self._drafts[author] = {
                key: None if given is None else value_of(draft, key)
                for key, given in wanted.items()
                if value_of(draft, key) != value_of(current, key)
            }

    def save(self, author: str) -> None:
        with self._lock:
            if not self.changes(author):
                raise InputError("The draft has no changes. Edit a setting first.")
            self._file.save(self.changes(author))
            self.discard(author)

    def discard(self, author: str) -> None:
        self._drafts.pop(author, None)
