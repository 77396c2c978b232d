"""The words that a text is about, and the terms by which they are searched."""

import re
import unicodedata
from functools import lru_cache

import Stemmer

from ragctx.text.languages import HAN, load_words, phrase_pattern

_WORDS = load_words(__package__)
_STOP_WORDS = frozenset(_WORDS["en"]["stop"].split())
_CHINESE_STOP_WORDS = phrase_pattern(_WORDS["zh"]["stop"].split())
_TOKEN = re.compile(rf"(?P<han>[{HAN}]+)|\d+|[^\W\d_{HAN}]+(?:['’][a-z]{{1,2}}\b)?")
# "SF-182", "SF 182" and "sf182" are one form, as "401(k)" and "401k" are one plan.
_CODE = re.compile(r"(?<![a-z\d])(?:([a-z]{1,5})[- ]?(\d{1,6})|(\d{2,6})\(?([a-z]))(?![a-z\d])")
_HAN = re.compile(f"[{HAN}]")
_STEMMER = Stemmer.Stemmer("english", 0)


def terms(text: str) -> list[str]:
    """Search terms: word stems, form numbers, and pairs of Chinese characters.

    Stored keyword indexes hold these, so a change here needs a new `keywords.FORMAT`.
    """
    found: list[str] = []
    for concept in concepts(text):
        if _HAN.match(concept):
            found.extend(concept[i : i + 2] for i in range(max(len(concept) - 1, 1)))
        else:
            found.append(_stem(concept))
    for code in _CODE.finditer(_fold(text)):
        if code[1] not in _STOP_WORDS:
            found.append("".join(filter(None, code.groups())))
    return found


def concepts(text: str) -> list[str]:
    """The content words of `text` in order, unstemmed, so that people can read them."""
    found: list[str] = []
    for token in _TOKEN.finditer(_fold(text)):
        if token["han"]:
            found.extend(filter(None, _CHINESE_STOP_WORDS.split(token[0])))
        elif (word := token[0].replace("’", "'")) not in _STOP_WORDS:
            stem, _, _ = word.partition("'")
            if stem not in _STOP_WORDS:
                found.append(stem)
    return found


def characters(text: str) -> list[str]:
    """The Chinese characters of the content words. Many a word is shortened to one of them."""
    return _HAN.findall("".join(concepts(text)))


def word_count(text: str) -> float:
    """About how many different content words `text` has. A Chinese word is two characters."""
    return sum(len(word) / 2 if _HAN.match(word) else 1 for word in set(concepts(text)))


def letters(text: str) -> str:
    """Letters and digits only, so that spacing, markup and case never decide a comparison."""
    return re.sub(r"[\W_]+", "", _fold(text))


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    stem: str = _STEMMER.stemWord(word)
    return stem
