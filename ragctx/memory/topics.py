"""Tell follow-ups, switches and returns apart: by markers, then by rules, then by a model."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ragctx.errors import ModelError
from ragctx.memory.cues import cue, subject_of
from ragctx.memory.intent import ASIDES, intent_of
from ragctx.memory.state import Exchange, Message
from ragctx.memory.understanding import Move, Understanding
from ragctx.models.protocols import ChatModel, PromptMessage, complete
from ragctx.text import clip, letters, terms

# How far back a topic can be resumed, against the cost of each turn in a long chat.
_LOOK_BACK = 60
# Exchanges that stand for a topic. More would let an old tangent hold on to it.
_TOPIC_EXCHANGES = 3
# A question with fewer terms can hardly stand alone.
_FEWEST_OWN_TERMS = 3
# Closeness below which a question has left the topic, and above which it clearly belongs to one.
_APART, _CLOSE = 0.2, 0.45
_MODEL_SECONDS = 5

Decision = tuple[Move, int, str]


def understand(
    earlier: Sequence[Exchange], question: Message, model: ChatModel | None = None
) -> Understanding:
    previous = earlier[-1] if earlier else None
    intent = intent_of(
        question.content, previous.reply.content if previous and previous.reply else ""
    )
    current = previous.understanding.topic if previous else 1
    topics = recent_topics(earlier)
    if intent in ASIDES:
        decision: Decision = ("aside", current, "it asks nothing of the handbook")
    elif current not in topics:
        decision = ("first", current, "it is the first question")
    else:
        # A topic takes the number of the exchange that opened it, so no number comes twice.
        new = earlier[-1].number + 1
        closeness = {topic: _closeness(question, said) for topic, said in topics.items()}
        decision = (
            _by_marker(question.content, closeness, current, new)
            or _by_rule(question.content, earlier[-1], closeness, new)
            or (model and _by_model(question.content, topics[current], model, new))
            or ("followup", current, "nothing marks a change of subject")
        )
    move, topic, reason = decision
    return Understanding(topic=topic, move=move, intent=intent, reason=reason)


def recent_topics(exchanges: Sequence[Exchange]) -> dict[int, list[Exchange]]:
    """The latest exchanges of each recent topic, newest first in both respects."""
    topics = defaultdict[int, list[Exchange]](list)
    for exchange in reversed(exchanges[-_LOOK_BACK:]):
        if exchange.understanding.move != "aside":
            topics[exchange.understanding.topic].append(exchange)
    return dict(topics)


def _by_marker(text: str, closeness: dict[int, float], current: int, new: int) -> Decision | None:
    if marker := cue("return").search(text) or cue("return_opening").match(text.lstrip()):
        others = [topic for topic in closeness if topic != current]
        best = max(others, key=closeness.__getitem__, default=current)
        if best == current or closeness[current] > max(closeness[best], _CLOSE):
            return "followup", current, f'"{marker[0]}" points to the current topic'
        if closeness[best] < _APART:
            best = others[0]
        return "return", best, f'it says "{marker[0]}"'
    if marker := cue("switch").search(text):
        return "switch", new, f'it says "{marker[0]}"'
    return None


def _by_rule(
    text: str, previous: Exchange, closeness: dict[int, float], new: int
) -> Decision | None:
    current = previous.understanding.topic
    nearest = max(closeness, key=closeness.__getitem__)
    if closeness[nearest] >= _CLOSE and closeness[current] < _APART:
        return "return", nearest, "it is close to an earlier topic and not to this one"
    if marker := cue("continuation").match(text.lstrip()) or cue("reference").search(text):
        return "followup", current, f'"{marker[0]}" refers to what came before'
    if closeness[current] >= _CLOSE:
        return "followup", current, "it is close to the topic"
    if previous.understanding.intent == "thanks":
        return "switch", new, "the last matter was finished"
    if len(set(terms(text))) < _FEWEST_OWN_TERMS:
        return "followup", current, "it is too short to stand alone"
    if closeness[current] < _APART:
        return "switch", new, "it has little in common with the topic"
    return None


def _by_model(text: str, topic: Sequence[Exchange], model: ChatModel, new: int) -> Decision | None:
    before = "\n".join(clip(e.question.content, 300) for e in reversed(topic[:_TOPIC_EXCHANGES]))
    prompt = (
        f"Earlier questions:\n{before}\n\nLatest question:\n{clip(text, 600)}\n\n"
        "Is the latest question on the same topic or a new one? Answer with one word: same or new."
    )
    with suppress(ModelError):
        messages = [PromptMessage(role="user", content=prompt)]
        if letters(complete(model, messages, limit=8, timeout_s=_MODEL_SECONDS)) == "new":
            return "switch", new, "the model judged it a new topic"
    return None


def _closeness(question: Message, topic: Sequence[Exchange]) -> float:
    """The best cosine to the topic's messages, or the share of the question's terms in them."""
    said = [m for e in topic[:_TOPIC_EXCHANGES] for m in (e.question, e.reply) if m]
    own = set(terms(subject_of(question.content)))
    shared = own.intersection(term for message in said for term in message.terms)
    cosines = [
        float(np.frombuffer(question.vector, np.float32) @ np.frombuffer(m.vector, np.float32))
        for m in said
        if question.vector and m.vector and m.embedder == question.embedder
    ]
    return max([len(shared) / max(len(own), 1), *cosines])
