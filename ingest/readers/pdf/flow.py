"""Joins a PDF's lines into headings, paragraphs and tables, across columns and pages."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median_low

from ingest.readers.grid import Cell, table_parts
from ingest.readers.lines import BULLETS, looks_like_heading, opens_item
from ingest.readers.outline import Heading, Page, Part
from ingest.readers.pdf import aligned
from ingest.readers.pdf.columns import regions
from ingest.readers.pdf.geometry import Box, Span, around
from ingest.readers.pdf.pages import Sheet
from ingest.readers.pdf.spelling import Vocabulary
from ingest.sections import Table
from ragctx.text import sentences

# Text this much larger than the body's is a heading.
HEADING_SCALE = 1.12
# Lines this much further apart than usual are in different paragraphs.
PARAGRAPH_SPACING = 1.25

_SENTENCE_END = re.compile(r"[.!?:。！？：；][\"'”’)）]?$")


@dataclass(frozen=True)
class _Line:
    span: Span
    page: int
    column: Box


@dataclass(frozen=True)
class _Grid:
    cells: list[Cell]
    page: int


def flow(sheets: list[Sheet]) -> list[Part]:
    spans = [span for sheet in sheets for span in sheet.spans]
    vocabulary = Vocabulary(span.text for span in spans)
    items = [
        item for page, sheet in enumerate(sheets, 1) for item in _items(sheet, page, vocabulary)
    ]
    sizes: Counter[int] = Counter()
    for span in [item.span for item in items if isinstance(item, _Line)]:
        sizes[round(span.size)] += len(span.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0)

    parts: list[Part] = []
    page = 0
    for group in _groups(items):
        first = group if isinstance(group, _Grid) else group[0]
        previous = parts[-1] if parts else None
        is_new_page, page = first.page != page, first.page
        parts += [Page(page)] if is_new_page else []
        if isinstance(group, _Grid):
            parts += _table(group.cells, previous if is_new_page else None)
            continue
        text = vocabulary.join([line.span.text for line in group])
        span = group[0].span
        is_large = span.size > HEADING_SCALE * body_size and len(group) <= 3
        is_bold = all(line.span.is_bold for line in group) and round(span.size) >= body_size
        if (is_large and not text.endswith((".", "。"))) or (is_bold and looks_like_heading(text)):
            parts.append(Heading(max(sizes) - round(span.size) + 1, text))
        elif (
            opens_item(text)
            and isinstance(previous, str)
            and opens_item(previous)
            and not is_new_page
        ):
            parts[-1] = f"{previous}\n{_dashed(text)}"
        else:
            parts += _paragraph(group, vocabulary)
        page = group[-1].page
    return parts


def _items(sheet: Sheet, page: int, vocabulary: Vocabulary) -> Iterator[_Line | _Grid]:
    """A page's lines and tables in reading order."""
    spans = sheet.spans
    ruled: dict[Span, _Grid] = {}
    for grid in sheet.grids:
        inside = [span for span in spans if grid.box.holds(span.box)]
        cells = grid.cells(inside, vocabulary.join)
        if len(cells) > 1:
            # One span stands in for the table while the page is put in order.
            box = grid.box._replace(bottom=grid.box.top + 1)
            stand_in = replace(inside[0], box=box)
            ruled[stand_in] = _Grid(cells, page)
            spans = [span for span in spans if not grid.box.holds(span.box) or span in ruled]
            spans.append(stand_in)
    for rows in regions([span for span in spans]):
        column = around(span.box for row in rows for span in row)
        while rows:
            plain = next((i for i, row in enumerate(rows) if ruled.keys() & row), len(rows))
            height = aligned.table_height(rows[:plain]) if plain else 0
            if height:
                yield _Grid(aligned.cells(rows[:height], vocabulary.join), page)
            else:
                yield from (ruled[span] for span in rows[0] if span in ruled)
                if texts := [span for span in rows[0] if span not in ruled]:
                    yield _Line(_whole(texts), page, column)
            rows = rows[height or 1 :]
    if sheet.asides:
        yield _Grid([Cell(" ".join(sheet.asides), 0, 0)], page)


def _whole(row: list[Span]) -> Span:
    main = max(row, key=lambda span: len(span.text))
    box = main.box._replace(left=row[0].box.left, right=row[-1].box.right)
    return replace(main, box=box, text=" ".join(span.text for span in row))


def _groups(items: list[_Line | _Grid]) -> list[list[_Line] | _Grid]:
    """Tables, and the lines of each paragraph."""
    spacings = [
        _spacing(upper, lower)
        for upper, lower in pairwise(items)
        if isinstance(upper, _Line) and isinstance(lower, _Line) and _is_full(upper, lower)
        if _spacing(upper, lower) > 0.8 and not _SENTENCE_END.search(upper.span.text)
    ]
    usual = min(median_low(spacings or [1.2]), 2.5)
    groups: list[list[_Line] | _Grid] = []
    for item in items:
        last = groups[-1] if groups else None
        if isinstance(item, _Grid):
            groups.append(item)
        elif isinstance(last, list) and _reads_on(last[-1], item, usual):
            last.append(item)
        else:
            groups.append([item])
    return groups


def _spacing(upper: _Line, lower: _Line) -> float:
    return (lower.span.box.bottom - upper.span.box.bottom) / lower.span.size


def _is_full(upper: _Line, lower: _Line) -> bool:
    """Whether the lower line's first word would not have fitted on the upper one."""
    text, box = lower.span.text, lower.span.box
    word = re.match(r"[!-~]+|.", text)
    needed = box.width * (len(word[0]) + 1) / len(text) if word else 0
    is_long = upper.span.box.width > 10 * upper.span.size
    return is_long and upper.column.right - upper.span.box.right < needed + 2 * upper.span.size


def _reads_on(upper: _Line, lower: _Line, usual_spacing: float) -> bool:
    above, below = upper.span, lower.span
    is_finished = bool(_SENTENCE_END.search(above.text))
    is_mid_sentence = not is_finished and (below.text[0].islower() or above.text.endswith("-"))
    if abs(above.size - below.size) > 0.6 or (
        above.is_bold != below.is_bold and not is_mid_sentence
    ):
        return False
    # "…within\n30. Then" and "…见\n第六条" look like items, but follow a full, unfinished line.
    if opens_item(below.text) and (
        is_finished
        or not _is_full(upper, lower)
        or opens_item(above.text)
        or below.text[0] in BULLETS
    ):
        return False
    if (upper.page, upper.column) != (lower.page, lower.column):
        return is_mid_sentence or (not is_finished and _is_full(upper, lower))
    if _spacing(upper, lower) > PARAGRAPH_SPACING * usual_spacing:
        return False
    if (
        is_finished
        and below.box.left > above.box.left + below.size / 2
        and not opens_item(above.text)
    ):
        return False
    return is_mid_sentence or _is_full(upper, lower) or (above.is_bold and above.size > 14)


def _paragraph(lines: list[_Line], vocabulary: Vocabulary) -> Iterator[Part]:
    """A sentence that crosses a page break stays whole, on the page where it starts."""
    text = _dashed(vocabulary.join([line.span.text for line in lines]))
    breaks = [
        (len(vocabulary.join([line.span.text for line in lines[:index]])), lines[index].page)
        for index in range(1, len(lines))
        if lines[index].page != lines[index - 1].page
    ]
    offset, piece = 0, ""
    for sentence in sentences(text):
        piece += sentence
        offset += len(sentence)
        while breaks and offset >= breaks[0][0]:
            yield from (piece.strip(), Page(breaks.pop(0)[1]))
            piece = ""
    yield piece.strip()


def _dashed(text: str) -> str:
    return re.sub(f"^[{BULLETS}] *", "- ", text)


def _table(cells: list[Cell], previous: Part | None) -> list[Part]:
    """`previous` ended the page before. A table that runs on from it keeps its names and title."""
    parts = table_parts(cells)
    if not isinstance(previous, Table):
        return parts
    if parts and isinstance(parts[0], Table) and parts[0].columns == previous.columns:
        return [replace(parts[0], title=parts[0].title or previous.title), *parts[1:]]
    lefts = sorted({cell.column for cell in cells})
    if len(lefts) < len(previous.columns):
        lefts = list(range(max(cell.column + cell.columns for cell in cells)))
    top = min(cell.row for cell in cells)
    has_own_names = all(cell.is_stressed for cell in cells if cell.row == top)
    if len(lefts) != len(previous.columns) or has_own_names:
        return parts
    names = [Cell(name, top - 1, left) for name, left in zip(previous.columns, lefts, strict=True)]
    return table_parts(names + cells, previous.title)
