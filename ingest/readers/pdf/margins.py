"""Removes running headers, footers and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from statistics import median

from ingest.readers.pdf.geometry import Span, rows_of
from ingest.readers.pdf.pages import Sheet

# The share of a page's height, at its top and bottom, in which running text is looked for.
MARGIN = 0.13
# Repeats that prove a line to be running, however long the document; a chapter may be this short.
REPEATS = 3
# Text this much larger than most is a heading, even "Part 2" at the top of page 2.
LARGEST_SCALE = 1.25
# The most, in font sizes, that parts two lines of the body or two rows of a table.
BODY_SPACING, TABLE_SPACING = 2, 3

_PAGE_NUMBER = re.compile(
    r"(?i)[-–— ]*(?:page |第 ?)?(?:\d{1,3}|[ivx]{1,5})(?: ?页)?"
    r"(?:[ ,，]*(?:of|/|共) ?\d+(?: ?页)?)?[-–— ]*"
)


def without_running_text(sheets: list[Sheet]) -> list[Sheet]:
    sizes = [span.size for sheet in sheets for span in sheet.spans]
    largest = LARGEST_SCALE * median(sizes or [0])
    candidates = [
        [row for row in _margin_rows(sheet) if row[0].size <= largest] for sheet in sheets
    ]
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
    # Pages of one line each, such as signs, have nothing for that line to be running beside.
    return cleaned if any(sheet.spans or sheet.has_picture for sheet in cleaned) else sheets


def _margin_rows(sheet: Sheet) -> Iterator[list[Span]]:
    """The rows in a margin that stand apart from the body, as a table's rows would not."""
    rows = rows_of(sheet.spans)
    depth = MARGIN * sheet.box.height
    tables = [grid.box for grid in sheet.grids if grid.box.height > depth]
    for edge, inwards in ((sheet.box.top, rows), (sheet.box.bottom, rows[::-1])):
        pending = []
        for row, inner in zip(inwards, [*inwards[1:], None], strict=False):
            box = row[0].box
            if abs(box.centre[1] - edge) > depth or any(table.holds(box) for table in tables):
                break
            pending.append(row)
            if inner is None or _stands_apart(row, inner):
                yield from pending
                pending = []


def _stands_apart(row: list[Span], inner: list[Span]) -> bool:
    distance = abs(inner[0].box.centre[1] - row[0].box.centre[1]) / row[0].size
    could_be_table = len(row) == len(inner) > 1 and abs(row[0].box.left - inner[0].box.left) < 1
    return distance > (TABLE_SPACING if could_be_table else BODY_SPACING)


def _keys(span: Span, page: int) -> Iterator[tuple[str, int]]:
    """What stays the same from page to page: the place and text, with a page number discounted."""
    place = round(span.box.bottom / 4)
    yield span.text, place
    for number in re.finditer(
        r"(?i)^\d{1,4}\b|\d{1,4}(?=\W*$| ?(?:of |/|页))|(?<=page )\d{1,4}", span.text
    ):
        before, after = span.text[: number.start()], span.text[number.end() :]
        yield f"{before}\0{int(number[0]) - page}\0{after}", place
