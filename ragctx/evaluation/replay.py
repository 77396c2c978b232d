"""Plays conversations through the real chat path."""

import uuid
from collections.abc import Collection, Iterable, Iterator

from ragctx.assistant import finish_turn
from ragctx.chats import ChatKey
from ragctx.evaluation.conversations import Conversation
from ragctx.request import Request
from ragctx.runtime import Runtime
from ragctx.settings import Settings
from ragctx.turn import Turn


def replay(
    runtime: Runtime,
    conversations: Iterable[Conversation],
    settings: Settings,
    collections: Collection[str] | None = None,
) -> Iterator[Turn]:
    """Each conversation is a new chat of a new user, and leaves nothing behind."""
    with runtime.rehearsal() as stage:
        for conversation in conversations:
            key = ChatKey(user=uuid.uuid4().hex, chat="replay")
            for line in conversation.turns:
                request = Request(
                    line.question,
                    settings,
                    key,
                    collections=collections,
                    reply=line.reply,
                    needs_library=False,
                )
                yield finish_turn(stage, request)
