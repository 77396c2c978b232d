"""Finds the date that tells two versions of a document apart."""

import calendar
import datetime
import re

_MONTH_NAME = r"(?P<month>jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR = r"(?<!\d)(?P<year>(?:19|20)\d\d)"
_DAY = r"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th)?"
_SPELLINGS = [
    re.compile(spelling, re.IGNORECASE)
    for spelling in (
        rf"{_YEAR} ?[-/._年] ?(?P<month>\d\d?) ?[-/._月] ?(?P<day>\d\d?)(?!\d)",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?!\d)",
        rf"{_DAY}[ -](?:of )?{_MONTH_NAME},?[ -]{_YEAR}(?!\d)",
        rf"\b{_MONTH_NAME} {_DAY},? {_YEAR}(?!\d)",
        rf"(?<!\d)(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.]{_YEAR}(?!\d)",
        rf"(?<!\d)(?P<month>\d\d?)[-/.](?P<day>\d\d?)[-/.]{_YEAR}(?!\d)",
    )
]
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_LABELLED = re.compile(
    r"(?im)(?:\b(?:effective(?: date| from| as of)?|valid from|in force from)\s*:"
    r"|^(?:effective(?: date| from| as of)?|valid from|in force from)(?=[^\n]{8,22}$)"
    r"|(?:生效|施行|实施|执行)(?:日期|时间)\s*[:：]?)\s*(.{8,24})"
)


def first_date(text: str) -> datetime.date | None:
    """The earliest-placed date in a short text, unless it reads two ways, as 03/04/2024 does."""
    found: dict[int, set[datetime.date]] = {}
    for spelling in _SPELLINGS:
        for match in spelling.finditer(text):
            name = match["month"].lower()
            month = int(name) if name.isdigit() else _MONTHS.index(name) + 1
            year, day = int(match["year"]), int(match["day"])
            if 1 <= month <= len(_MONTHS) and 1 <= day <= calendar.monthrange(year, month)[1]:
                found.setdefault(match.start(), set()).add(datetime.date(year, month, day))
    readings = found[min(found)] if found else set()
    return readings.pop() if len(readings) == 1 else None


def effective_date(text: str) -> datetime.date | None:
    """A date plainly labelled as the one from which the document applies."""
    match = _LABELLED.search(text)
    return first_date(match[1]) if match else None
