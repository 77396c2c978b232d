"""Acronyms that a document defines, as in "paid time off (PTO)" or "PTO (paid time off)"."""

import re

_ACRONYM = r"[A-Z][A-Za-z&]{0,6}[A-Z]"
_AFTER_ITS_WORDS = re.compile(rf"[(（]({_ACRONYM})s?[)）]")
_BEFORE_ITS_WORDS = re.compile(rf"\b({_ACRONYM})s? ?[(（]([^()（）\n]{{4,80}})[)）]")
_CHINESE_SHORT_NAME = re.compile(
    r"([一-鿿]{4,20})[(（](?:以下)?简称[“\"]?([一-鿿A-Z]{2,8})[”\"]?[)）]"
)
_LINKING_WORDS = frozenset({"a", "and", "for", "in", "of", "on", "the", "to", "with"})
_LOOK_BACK = 100


def acronyms(text: str) -> dict[str, str]:
    """Each acronym with its meaning."""
    found = {}
    for match in _AFTER_ITS_WORDS.finditer(text):
        before = text[max(0, match.start() - _LOOK_BACK) : match.start()]
        if meaning := _spelled_out(match[1], before):
            found[match[1]] = meaning
    for match in _BEFORE_ITS_WORDS.finditer(text):
        if meaning := _spelled_out(match[1], match[2]):
            found[match[1]] = meaning
    for name, short in _CHINESE_SHORT_NAME.findall(text):
        # Nothing marks where a Chinese name starts, but its short form starts with it.
        start = name.find(short[0])
        if 0 <= start < len(name) - len(short):
            found[short] = name[start:]
    return found


def _spelled_out(acronym: str, text: str) -> str | None:
    """The last words of `text`, if their initials make `acronym`."""
    initials = [letter.lower() for letter in acronym if letter.isupper()]
    for word in reversed(list(re.finditer(r"[A-Za-z][A-Za-z'’]*", text))):
        if word[0][0].lower() == initials[-1]:
            initials.pop()
        elif word[0].lower() not in _LINKING_WORDS:
            return None
        if not initials:
            return text[word.start() :].strip()
    return None
