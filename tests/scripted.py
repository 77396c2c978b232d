"""A chat model that says what a test tells it to."""

from ragctx.errors import ModelError
from ragctx.models.protocols import Completion


class ScriptedModel:
    """Gives one of `replies` for each call, a word at a time, and fails once they run out.

    A reply is text, a Completion, an exception to raise, or a list of pieces that may end in one.
    `calls` holds the messages of each call.
    """

    def __init__(self, *replies):
        self.replies = list(replies)
        self.calls = []

    def stream(self, messages, *, limit, timeout_s=None):
        self.calls.append(list(messages))
        reply = self.replies.pop(0) if self.replies else ModelError("The script has no reply left.")
        if isinstance(reply, str):
            reply = Completion(reply)
        if isinstance(reply, Completion):
            first, *rest = reply.text.split(" ")
            yield from (first, *(f" {word}" for word in rest), reply)
            return
        pieces = reply if isinstance(reply, list) else [reply]
        for piece in pieces:
            if isinstance(piece, Exception):
                raise piece
            yield piece
        yield Completion("".join(pieces))
