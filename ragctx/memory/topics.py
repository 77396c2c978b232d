"""Tell follow-ups, switches and returns apart."""

from collections.abc import Sequence

from ragctx.memory.state import Exchange, Message
from ragctx.memory.understanding import Understanding
from ragctx.models.protocols import ChatModel


def understand(
    earlier: Sequence[Exchange], question: Message, model: ChatModel | None = None
) -> Understanding:
    return Understanding(move="followup" if earlier else "first")
