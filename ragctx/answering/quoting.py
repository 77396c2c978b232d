"""Answers made of the handbook's own sentences."""

from collections.abc import Mapping

from ragctx.answering.answer import Answer
from ragctx.memory.understanding import Intent
from ragctx.passage import Passage
from ragctx.text import clip


def quote(passages: Mapping[int, Passage], weights: Mapping[str, float], intent: Intent) -> Answer:
    number, passage = next(iter(passages.items()))
    text = clip(passage.text, 690)
    return Answer(f"{text} [{number}]", {number: (text,)})
