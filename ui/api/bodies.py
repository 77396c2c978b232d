"""What holds for the JSON of every request, within the limit on its bytes."""

import json
from collections.abc import Sequence
from typing import Protocol

from pydantic import BaseModel, model_validator

from ragctx.errors import InputError

# A user's words are read closely, for facts and topics. This many take a few seconds of a core.
MAX_USER_CHARACTERS = 100_000


class Body(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _as_unicode(cls, given: object) -> object:
        """A client that cuts text in UTF-16 can leave half an emoji, which UTF-8 can't hold."""
        if not isinstance(given, dict):
            return given
        try:
            return json.loads(json.dumps(given, ensure_ascii=False).encode(errors="replace"))
        except RecursionError:
            raise ValueError("It is nested too deeply") from None


class _Message(Protocol):
    role: str
    content: str


def require_few_words(messages: Sequence[_Message]) -> None:
    if sum(len(m.content) for m in messages if m.role == "user") > MAX_USER_CHARACTERS:
        raise InputError(
            f"The user's messages are over {MAX_USER_CHARACTERS:,} characters in all. Send fewer."
        )
