"""Find the old messages that bear on the question."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ragctx.memory import phrases
from ragctx.memory.state import ChatState, EarlierChat, Exchange, Message
from ragctx.text import terms

# BM25's usual constants.
_SATURATION = 1.2
_LENGTH_WEIGHT = 0.75
# A message bears on the question if it holds this share of the question's terms, weighted by their
# rarity, or is this similar to it. Lower recalls more, at a cost in tokens on every turn.
MIN_COVERAGE = 0.25
MIN_SIMILARITY = 0.4
# What a message gains from the ones beside it: "Yes, two of them" is found by its question.
NEIGHBOUR_WEIGHT = 0.25
# Messages that score below this share of the best are left, even with room to spare.
MIN_SHARE_OF_BEST = 0.3
# A reply with more terms than this can be found by its own.
_TERSE = 12
_RECALLED_CHATS = 2

_Scores = NDArray[np.float64]


@dataclass(frozen=True)
class Recollection:
    turn: int
    message: Message
    resumes: bool = False
    """It is where the topic left off, rather than a hit of the search."""


def recall_chats(state: ChatState) -> list[EarlierChat]:
    """The closed chats that "as I said last time" may mean, likeliest first."""
    # The follow-up to such a question needs them too.
    asked = [phrases.plain(e.question.content[:500]) for e in state.exchanges[-2:]]
    if not state.earlier_chats or not any(phrases.has("last_time", text) for text in asked):
        return []
    wanted = set(terms(phrases.pattern("<last_time>|<saying>").sub(" ", " ".join(asked))))

    def overlap(chat: EarlierChat) -> int:
        lines = [*chat.facts, *chat.facts.values(), *(note.text for note in chat.notes)]
        return len(wanted.intersection(terms(" ".join(lines))))

    newest_first = sorted(state.earlier_chats, key=lambda chat: chat.at, reverse=True)
    related = sorted(filter(overlap, newest_first), key=overlap, reverse=True)
    return related[:_RECALLED_CHATS] or newest_first[:1]


def recall(exchanges: Sequence[Exchange], question: Message) -> Iterator[Recollection]:
    """The messages of `exchanges` that bear on `question`, best first."""
    messages = [message for exchange in exchanges for message in exchange.messages]
    if not messages or not question.terms:
        return
    turns = [exchange.number for exchange in exchanges for _ in exchange.messages]
    keyword, coverage = _by_terms(messages, question)
    similarity = _by_vectors(messages, question)
    bears = (coverage >= MIN_COVERAGE) | (similarity >= MIN_SIMILARITY)
    scores = _scaled(keyword) + _scaled(similarity)
    padded = np.pad(scores, 1)
    scores += NEIGHBOUR_WEIGHT * np.maximum(padded[:-2], padded[2:])
    if not bears.any():
        return
    floor = MIN_SHARE_OF_BEST * scores[bears].max()
    chosen = np.flatnonzero(bears & (scores >= floor))
    # Of two that score alike, the newer comes first.
    for index in chosen[np.argsort(scores[chosen], kind="stable")][::-1]:
        turn, message = turns[index], messages[index]
        yield Recollection(turn, message)
        # "Two at most" shares nothing with a later question, yet it is what was asked for.
        is_answered = index + 1 < len(messages) and turns[index + 1] == turn
        if is_answered and len(messages[index + 1].terms) <= _TERSE and _asks(message):
            yield Recollection(turn, messages[index + 1])


def _asks(message: Message) -> bool:
    return phrases.asks(phrases.plain(message.content[-200:]))


def _by_terms(messages: Sequence[Message], question: Message) -> tuple[_Scores, _Scores]:
    """Each message's BM25 score, and the share of the question that it covers."""
    bags = [message.terms for message in messages]
    lengths = np.fromiter(map(len, bags), float, len(bags))
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths / (lengths.mean() or 1))
    wanted = question.terms.keys()
    holders: dict[str, list[int]] = {term: [] for term in wanted}
    for index, bag in enumerate(bags):
        for term in wanted & bag.keys():
            holders[term].append(index)
    scores, covered, whole = np.zeros(len(bags)), np.zeros(len(bags)), 0.0
    for term, found in holders.items():
        # A term that nobody used counts as a rare one, not as rarer than any.
        rarity = math.log(1 + len(bags) / max(len(found), 1))
        whole += rarity
        if found:
            counts = np.array([bags[index][term] for index in found])
            scores[found] += rarity * counts / (counts + damping[found])
            covered[found] += rarity
    return scores, covered / whole


def _by_vectors(messages: Sequence[Message], question: Message) -> _Scores:
    similarity = np.zeros(len(messages))
    if not (vector := question.vector):
        return similarity
    alike = {
        index: message.vector
        for index, message in enumerate(messages)
        if message.vector
        and message.embedder == question.embedder
        and len(message.vector) == len(vector)
    }
    if alike:
        matrix = np.frombuffer(b"".join(alike.values()), np.float32).reshape(len(alike), -1)
        similarity[list(alike)] = np.einsum("ij,j->i", matrix, np.frombuffer(vector, np.float32))
    return similarity


def _scaled(scores: _Scores) -> _Scores:
    """The mean becomes 0 and the best 1, so that two kinds of score can be added."""
    spread = scores.max() - scores.mean()
    return np.clip((scores - scores.mean()) / spread, 0, None) if spread > 1e-9 else scores * 0
