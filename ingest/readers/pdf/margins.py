"""Removes running headers, footers and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ingest.readers.pdf.geometry import Span, rows_of
from ingest.readers.pdf.pages import Sheet

# The share of a page's height, at its top and bottom, in which running text is looked for.
MARGIN = 0.13
# Repeats that prove a line to be running, however long the document; a chapter may be this short.
REPEATS = 3

_PAGE_NUMBER = re.compile(
    r"(?i)[-–— ]*(?:page |第 ?)?(?:\d{1,3}|[ivx]{1,5})(?: ?页)?(?:[ ,，]*(?:of|/|共) ?\d+(?: ?页)?)?[-–— ]*"
)


def without_running_text(sheets: list[Sheet]) -> list[Sheet]:
    candidates = [list(_margin_rows(sheet)) for sheet in sheets]
    repeats = Counter(
        key
        for number, rows in enumerate(candidates)
        for key in {key for row in rows for span in row for key in _keys(span, number)}
    )
    needed = min(REPEATS, max(2, len(sheets) - 1))
    cleaned = []
    for number, (sheet, rows) in enumerate(zip(sheets, candidates, strict=True)):
        running = {
            span
            for row in rows
            if any(repeats[key] >= needed for span in row for key in _keys(span, number))
            or any(_PAGE_NUMBER.fullmatch(span.text) for span in row)
            for span in row
        }
        cleaned.append(replace(sheet, spans=[span for span in sheet.spans if span not in running]))
    return cleaned


def _margin_rows(sheet: Sheet) -> Iterator[list[Span]]:
    """The rows in a margin that stand apart from the body, as a table's rows would not."""
    rows = rows_of(sheet.spans)
    depth = MARGIN * sheet.box.height
    for edge, inwards in ((sheet.box.top, rows), (sheet.box.bottom, rows[::-1])):
        pending = []
        for row, inner in zip(inwards, [*inwards[1:], None], strict=False):
            box, size = row[0].box, row[0].size
            if abs(box.centre[1] - edge) > depth:
                break
            pending.append(row)
            if inner is None or abs(inner[0].box.centre[1] - box.centre[1]) > 2 * size:
                yield from pending
                pending = []


def _keys(span: Span, page: int) -> Iterator[tuple[str, int]]:
    """What stays the same from page to page: the place and text, with a page number discounted."""
    place = round(span.box.bottom / 4)
    yield span.text, place
    for number in re.finditer(r"\d{1,4}", span.text):
        before, after = span.text[: number.start()], span.text[number.end() :]
        yield f"{before}\0{int(number[0]) - page}\0{after}", place
