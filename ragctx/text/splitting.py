"""Sentences: how they end, and their boundaries, the only place where ragctx likes to cut."""

import re

from ragctx.text.languages import load_words

_ENDING = re.compile(
    r"""
      [。！？]++ [”’」』）)"']*+ \s*+
    | (?<![.!?]) [.!?]++ [”’"')\]]*+ (?:\s\[\d+\](?:\[\d+\])*+)?+ \s++ (?![a-z])
    | \n \s*+
    """,
    re.VERBOSE,
)
_WORDS = load_words(__package__)["en"]
_ABBREVIATIONS = "|".join(map(re.escape, _WORDS["abbreviations"]))
# An abbreviation, an initial or the number of a list item.
_FALSE_ENDING = re.compile(rf"(?:\b(?i:{_ABBREVIATIONS})|\b[A-Z]|^\s*\d{{1,3}})$")
_NUMBER_LABEL = re.compile(rf"\b(?i:{'|'.join(_WORDS['number_labels'].split())})$")
_LONGEST_FALSE_ENDING = 12


def sentences(text: str) -> list[str]:
    """The sentences of `text`, with their trailing space, so that they join back into it.

    A line break always ends a sentence.
    """
    found = []
    start = 0
    for ending in _ENDING.finditer(text):
        if ending[0][0] == "." and "\n" not in ending[0]:
            tail = text[max(start, ending.start() - _LONGEST_FALSE_ENDING) : ending.start()]
            before_number = text[ending.end() : ending.end() + 1].isdigit()
            if _FALSE_ENDING.search(tail) or (before_number and _NUMBER_LABEL.search(tail)):
                continue
        found.append(text[start : ending.end()])
        start = ending.end()
    if start < len(text):
        found.append(text[start:])
    return found


def clip(text: str, size: int) -> str:
    """The start of `text` that fits in `size` UTF-8 bytes."""
    return text.encode()[: max(size, 0)].decode(errors="ignore")


def ends_in_question(text: str) -> bool:
    return text.rstrip().endswith(("?", "？"))


def without_citations(text: str) -> str:
    """In another turn, a citation's number would point at another passage."""
    return re.sub(r" ?\[\d+\]", "", text)
