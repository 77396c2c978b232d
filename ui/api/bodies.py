"""What holds for the JSON of every request, within the limit on its bytes."""

import json
from collections.abc import Iterable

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


def require_few_words(questions: Iterable[str]) -> None:
    if sum(map(len, questions)) > MAX_USER_CHARACTERS:
        raise InputError(
            f"The user's messages are over {MAX_USER_CHARACTERS:,} characters in all. Send fewer."
        )
