"""A request's messages, read as the chat that ragctx would have stored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

from ragctx.errors import InputError
from ragctx.memory.reading import read_message
from ragctx.memory.state import ChatState, Message
from ragctx.retrieval.search import Search
from ragctx.settings import Settings
from ragctx.text import language_of, load_words
from ui.api.footer import without_footer

# The latest questions get vectors, which tell a follow-up from a new topic. Older ones are still
# recalled by their words. Each costs a few milliseconds unless it is remembered.
_EMBEDDED_QUESTIONS = 8
# Each request repeats the questions of the one before. Their vectors take 2 kB each.
_REMEMBERED_VECTORS = 2000


def _joined(content: object) -> object:
    if not isinstance(content, list):
        return content or ""
    texts = [part.get("text") if isinstance(part, dict) else None for part in content]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("ragctx reads only text. Leave out images, audio and files")
    return "\n".join(map(str, texts))


class ChatMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: Annotated[str, BeforeValidator(_joined)] = Field(
        "", description="Text, or a list of text parts."
    )


def split(messages: Sequence[ChatMessage]) -> tuple[list[ChatMessage], str]:
    """The dialogue so far, and the question. Tools' results belong to turns that are over."""
    said = [message for message in messages if message.role in ("user", "assistant")]
    # Some front ends send along the empty message that they are about to fill.
    while said and said[-1].role == "assistant" and not said[-1].content.strip():
        said.pop()
    if not said or said[-1].role != "user":
        raise InputError("The messages must end with the user's question.")
    return [message for message in said[:-1] if message.content.strip()], said[-1].content


def instructed(settings: Settings, messages: Sequence[ChatMessage], question: str) -> Settings:
    """System messages add to the rules. They replace none, and the hard rules still come last."""
    added = [message.content for message in messages if message.role in ("system", "developer")]
    if not any(added):
        return settings
    usual = settings.context.rules or load_words("ragctx.context")[language_of(question)]["rules"]
    context = settings.context.model_copy(update={"rules": "\n".join([usual, *added])})
    return settings.model_copy(update={"context": context})


def state_after(dialogue: Sequence[ChatMessage], settings: Settings, search: Search) -> ChatState:
    state, embedder = ChatState(), _Embedder(search.embedder.name, search.with_vector)
    to_come = sum(message.role == "user" for message in dialogue)
    for given in dialogue:
        if given.role == "user":
            is_recent = to_come <= _EMBEDDED_QUESTIONS
            vector = _vector(embedder, given.content) if is_recent else None
            asked = Message(
                role="user", content=given.content, vector=vector, embedder=embedder.name
            )
            state = read_message(state, asked, settings)
            to_come -= 1
        # A front end's opening greeting answers nothing, and a second reply has no place.
        elif state.exchanges and not state.exchanges[-1].reply:
            state = read_message(state, _reply(given.content), settings)
    return state


@dataclass(frozen=True)
class _Embedder:
    """Known to the cache by its name alone, since every request has a search of its own."""

    name: str
    with_vector: Callable[[Message], Message] = field(compare=False)


@lru_cache(maxsize=_REMEMBERED_VECTORS)
def _vector(embedder: _Embedder, question: str) -> bytes | None:
    return embedder.with_vector(Message(role="user", content=question)).vector


def _reply(text: str) -> Message:
    answer, sections = without_footer(text)
    failed = answer.startswith(_openings_of_no_answer())
    return Message(role="assistant", content=answer, sections=sections, failed=failed)


@cache
def _openings_of_no_answer() -> tuple[str, ...]:
    languages = load_words("ragctx.answering").values()
    return tuple(words[why] for words in languages for why in ("silent", "unfinished"))
