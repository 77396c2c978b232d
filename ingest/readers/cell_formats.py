"""Shows a cell's value as its spreadsheet number format does."""

import datetime
import operator
import re
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction

from openpyxl.styles.numbers import BUILTIN_FORMATS

_SECTION = re.compile(r'(?:"[^"]*"|\\.|\[[^\]]*\]|[^;])*;')
_TOKEN = re.compile(
    r'(?i)"[^"]*"|[\\_*].|\[[^\]]*\]|General|AM/PM|上午/下午|y+|m+|d+|h+|s+|a{3,4}|E[+-]0+|.'
)
_CONDITION = re.compile(r"\[([<>=]+)(-?[\d.]+)\]")
_COMPARISONS = {
    "<": operator.lt, "<=": operator.le, "=": operator.eq,
    ">": operator.gt, ">=": operator.ge, "<>": operator.ne,
}  # fmt: skip
_DIGITS = ("0", "#", "?")
# These follow the viewer's region, so they are written in the one order that reads everywhere.
_REGIONAL = {BUILTIN_FORMATS[14]: "yyyy-mm-dd", BUILTIN_FORMATS[22]: "yyyy-mm-dd hh:mm"}


def displayed(value: object, number_format: str) -> str:
    sections = [part[:-1] for part in _SECTION.findall(f"{number_format};")]
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, sections)
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        clock = f"{minutes // 60}:{minutes % 60:02}"
        return f"{clock}:{seconds:02}" if "s" in number_format.lower() else clock
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date(1900, 1, 1), value)
    if isinstance(value, datetime.date):
        return _moment(value, _TOKEN.findall(_REGIONAL.get(number_format, sections[0])))
    return str(value)


def _literal(token: str) -> str:
    if currency := re.fullmatch(r"\[\$([^-]*).*\]", token):
        return currency[1]
    if token[0] in "[*@":
        return ""
    return " " if token[0] == "_" else token.strip('"').removeprefix("\\")


def _moment(value: datetime.date, tokens: list[str]) -> str:
    codes = [token.lower() for token in tokens]
    hour = f"{value:%I}" if {"am/pm", "上午/下午"} & set(codes) else f"{value:%H}"
    weekday = "一二三四五六日"[value.weekday()]
    fields = {
        "yy": f"{value:%y}", "yyyy": f"{value:%Y}", "mm": f"{value:%m}", "mmm": f"{value:%b}",
        "mmmm": f"{value:%B}", "dd": f"{value:%d}", "ddd": f"{value:%a}", "dddd": f"{value:%A}",
        "hh": hour, "nn": f"{value:%M}", "ss": f"{value:%S}", "am/pm": f"{value:%p}",
        "上午/下午": "上午" if f"{value:%H}" < "12" else "下午",
        "aaa": weekday, "aaaa": f"星期{weekday}",
    }  # fmt: skip
    fields |= {code: str(int(fields[code * 2])) for code in "mdhns"}
    shown = ""
    for index, (token, code) in enumerate(zip(tokens, codes, strict=True)):
        before, after = "".join(codes[:index]), "".join(codes[index + 1 :])
        # "m" means minutes only beside hours or seconds.
        if code in ("m", "mm") and (re.search("h[^a-z]*$", before) or re.match("[^a-z]*s", after)):
            code = "n" * len(code)
        shown += fields.get(code, _literal(token))
    return shown


def _number(value: float, sections: list[str]) -> str:
    section, sign = _section(value, sections)
    tokens = _TOKEN.findall(section)
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        general = f"{abs(value):.15g}"
        shown = (
            general if token.lower() in ("general", "@") else _literal(token) for token in tokens
        )
        return sign + "".join(shown)
    start = places[0] - (tokens[places[0] - 1 : places[0]] == ["."])
    end = places[-1] + 1
    size = Decimal(f"{abs(value):.15g}") * 100 ** tokens.count("%")
    while tokens[end : end + 1] == [","]:
        size, end = size / 1000, end + 1
    if end < len(tokens) and re.match("[Ee][+-]", tokens[end]):
        decimals = len("".join(tokens[start:end]).partition(".")[2])
        return f"{value:.{decimals}E}"
    prefix, suffix = ("".join(map(_literal, side)) for side in (tokens[:start], tokens[end:]))
    if "/" in tokens:
        return sign + prefix + _fraction(size)
    return sign + prefix + _figures(size, tokens[start:end]) + suffix


def _section(value: float, sections: list[str]) -> tuple[str, str]:
    """The part of the format that applies, and the sign that it leaves to be written."""
    sign = "-" if value < 0 else ""
    if _CONDITION.search(sections[0]):
        for section in sections:
            condition = _CONDITION.search(section)
            if not condition or _COMPARISONS[condition[1]](value, float(condition[2])):
                return section, sign
        return "General", sign
    if value < 0 and len(sections) > 1 and "@" not in sections[1]:
        # Colour alone can mark a loss on screen, but not in text.
        is_marked = re.search(r"[-(▲△]|^$", re.sub(r"\[[^\]]*\]|_.", "", sections[1]))
        return sections[1], "" if is_marked else sign
    return sections[2 if value == 0 and len(sections) > 2 else 0], sign


def _figures(size: Decimal, tokens: list[str]) -> str:
    point = tokens.index(".") if "." in tokens else len(tokens)
    pattern, decimals = tokens[:point], [token for token in tokens[point:] if token in _DIGITS]
    with localcontext(rounding=ROUND_HALF_UP):
        whole, _, fraction = f"{size:.{len(decimals)}f}".partition(".")
    whole = whole.lstrip("0").zfill(pattern.count("0"))
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    if "," in pattern:
        whole = whole and f"{int(whole):,}"
    else:
        # Fills a pattern such as 000-0000 from the right.
        left, whole = whole, ""
        for token in reversed(pattern):
            piece, left = (left[-1:], left[:-1]) if token in _DIGITS else (_literal(token), left)
            whole = piece + whole
        whole = left + whole
    return f"{whole}.{fraction}" if fraction else whole


def _fraction(size: Decimal) -> str:
    whole, rest = divmod(Fraction(size).limit_denominator(99), 1)
    return " ".join(str(part) for part in (whole, rest) if part) or "0"
