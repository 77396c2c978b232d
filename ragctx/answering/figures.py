"""The figures and names in a text, in a form that can be compared across spellings."""

import re
import unicodedata
from decimal import Decimal

_ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_MONTHS = "January February March April May June July August September October November December"
_DIGITS = {word: value for value, word in enumerate(_ONES.split())}
_DIGITS |= {word: 20 + 10 * place for place, word in enumerate(_TENS.split())}
_DIGITS |= {character: value for value, character in enumerate("零一二三四五六七八九")} | {"两": 2}
_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10_000, "hundred": 100, "thousand": 1000}

_PART = "|".join(rf"\b{word}\b" if word.isascii() else word for word in [*_DIGITS, *_SCALES])
_SPELLED = re.compile(rf"(?:{_PART})(?:[ -]?(?:{_PART}))*", re.IGNORECASE)
_NUMERAL = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_ISO_MONTH = re.compile(r"\d{4}-(0[1-9]|1[0-2])-\d\d")
_LIST_MARKER = re.compile(r"^\s*(?:\d+[.)、]|[-*•])\s*")
_LATIN_NAME = re.compile(r"(?<![A-Za-z])[A-Z][A-Za-z]+")
_CHINESE_NAME = re.compile(r"《([^《》]+)》")


def figures(text: str) -> set[Decimal]:
    """Every number: "1,500.00", "fifteen hundred" and "一千五百" are the same one."""
    text = unicodedata.normalize("NFKC", text).replace("百分之", "")
    found = {Decimal(numeral.replace(",", "")) for numeral in _NUMERAL.findall(text)}
    return found | {Decimal(_value(words)) for words in _SPELLED.findall(text)}


def claimed_figures(sentence: str) -> set[Decimal]:
    """The figures that a sentence asserts. A spelled "one" is more often an article."""
    plain = _LIST_MARKER.sub("", sentence)
    return figures(_SPELLED.sub(lambda words: words[0] if _value(words[0]) > 1 else " ", plain))


def claimed_names(sentence: str) -> set[str]:
    """Capitalised words other than the first, which include months, and Chinese titles."""
    plain = _LIST_MARKER.sub("", sentence).lstrip('*_#"“ ')
    names = {
        name[0]
        for name in _LATIN_NAME.finditer(plain)
        if name[0].isupper() or plain[: name.start()].rstrip('*_"“ ')[-1:] not in ("", ":", "|")
    }
    return names | set(_CHINESE_NAME.findall(plain))


def month_names(text: str) -> list[str]:
    """The months that `text` gives in digits, since an answer may spell them out."""
    return [_MONTHS.split()[int(month) - 1] for month in _ISO_MONTH.findall(text)]


def _value(words: str) -> int:
    total = pending = 0
    for part in re.findall(_PART, words.lower()):
        if scale := _SCALES.get(part):
            if scale > total > 0:
                total = (total + pending) * scale
            else:
                total += (pending or 1) * scale
            pending = 0
        else:
            pending += _DIGITS[part]
    return total + pending
