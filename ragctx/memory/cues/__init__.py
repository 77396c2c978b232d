"""Phrases that show what a message does in the conversation, whatever it is about."""

import re
from functools import cache

from ragctx.text import load_words, phrase_pattern


@cache
def cue(name: str) -> re.Pattern[str]:
    """Matches any phrase of the list `name`, in either language."""
    return phrase_pattern(p for words in load_words(__name__).values() for p in words[name])


def subject_of(question: str) -> str:
    """The question without the phrases that only steer the conversation."""
    for name in ("return", "switch", "filler"):
        question = cue(name).sub(" ", question)
    return " ".join(question.split()).lstrip(",.:;!-—，。：；！、 ")
