"""The word lists in `words/`, as patterns that know both languages."""

import re
import unicodedata
from functools import cache

from ragctx.text import concepts, load_words
from ragctx.text.languages import HAN_CHARACTER

# What the word lists write for a fact's value and for one of its names.
VALUE = "§"
NAME = "¤"

_CAPTURE = re.compile(r"(?<!\\)\((?!\?)")


@cache
def source(name: str) -> str:
    """The list called `name` (`table.key` within a table), as a piece of a larger pattern."""
    table, _, key = name.rpartition(".")
    english, chinese = (
        "|".join((words[table] if table else words)[key]) or "(?!)"
        for words in load_words(__package__).values()
    )
    edge = "(?:(?<![a-z0-9])|(?![a-z0-9]))"
    return _CAPTURE.sub("(?:", f"(?:{edge}(?:{english}){edge}|{chinese})")


@cache
def pattern(template: str) -> re.Pattern[str]:
    """A pattern in which each `<name>` stands for that word list."""
    expanded = re.sub(r"(?<!\?P)<([a-z_.]+)>", lambda name: source(name[1]), template)
    return re.compile(expanded, re.IGNORECASE)


def has(name: str, text: str) -> bool:
    return pattern(f"<{name}>").search(text) is not None


def only(template: str, text: str) -> bool:
    """Whether nothing but punctuation is left of `text` without the matches of `template`."""
    return not re.search(rf"[\w{VALUE}]", pattern(template).sub("", text))


def plain(text: str) -> str:
    """`text` with one form of each letter, digit, apostrophe and space."""
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    return re.sub(r"[^\S\n]+", " ", text).strip()


def asks(sentence: str) -> bool:
    return "?" in sentence or has("question", sentence)


def substance(text: str) -> float:
    """About how many content words `text` has. Two Chinese characters make one."""
    return sum(len(word) / 2 if HAN_CHARACTER.match(word) else 1 for word in concepts(text))
