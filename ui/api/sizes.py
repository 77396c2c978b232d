"""How much text one request may bring, within the limit on its bytes."""

from collections.abc import Sequence
from typing import Protocol

from pydantic import AfterValidator

from ragctx.request import MAX_QUESTION_CHARACTERS

# A user's words are read closely, for facts and topics. This many take a few seconds of a core.
MAX_USER_CHARACTERS = 100_000


class _Message(Protocol):
    role: str
    content: str


def _checked(messages: Sequence[_Message]) -> Sequence[_Message]:
    for number, message in enumerate(messages):
        # A tool's result is cut down or ignored, so its length costs nothing.
        if message.role != "tool" and len(message.content) > MAX_QUESTION_CHARACTERS:
            raise ValueError(
                f"Message {number} is over {MAX_QUESTION_CHARACTERS:,} characters. Shorten it"
            )
    if sum(len(m.content) for m in messages if m.role == "user") > MAX_USER_CHARACTERS:
        raise ValueError(
            f"The user's messages are over {MAX_USER_CHARACTERS:,} characters in all. Send fewer"
        )
    return messages


WithinLimits = AfterValidator(_checked)
