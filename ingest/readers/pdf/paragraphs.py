"""Decides which of a PDF's lines read on from one another, across columns and pages too."""

import re
from itertools import pairwise
from statistics import median_low

from ingest.readers.lines import BULLETS, division, opens_item
from ingest.readers.pdf.order import Cells, Line

# Lines this much further apart than usual are in different paragraphs.
PARAGRAPH_SPACING = 1.25
# Line spacing in font sizes: what is assumed without evidence, and the most that is believed.
SINGLE_SPACING, WIDEST_SPACING = 1.2, 2.5
# Font sizes that differ by less than this, in points, look the same.
SAME_SIZE = 0.6
# A line shorter than this many font sizes was ended on purpose, however narrow its column.
SHORT_LINE = 10

_SENTENCE_END = re.compile(r"[.!?:。！？：；][\"'”’)）]?$| … \w+$")


def paragraphs(items: list[Line | Cells], heading_size: float) -> list[list[Line] | Cells]:
    """Tables, and the lines of each paragraph or heading."""
    spacings = [
        _spacing(upper, lower)
        for upper, lower in pairwise(items)
        if isinstance(upper, Line) and isinstance(lower, Line)
        if _spacing(upper, lower) > 0 and _is_full(upper, lower) and not _is_finished(upper)
    ]
    usual = min(median_low(spacings or [SINGLE_SPACING]), WIDEST_SPACING)
    groups: list[list[Line] | Cells] = []
    for item in items:
        if isinstance(item, Cells):
            groups.append(item)
            continue
        lines = _open_paragraph(groups, item)
        if lines and _reads_on(lines[-1], item, PARAGRAPH_SPACING * usual, heading_size):
            lines.append(item)
        else:
            groups.append([item])
    return groups


def _open_paragraph(groups: list[list[Line] | Cells], line: Line) -> list[Line]:
    """The latest paragraph in the line's size, looking back past footnotes and captions."""
    for group in reversed(groups):
        if isinstance(group, Cells) or group[-1].page < line.page - 1:
            break
        larger_by = group[-1].span.size - line.span.size
        if larger_by > -SAME_SIZE:
            is_reachable = group is groups[-1] or not _share_column(group[-1], line)
            return group if larger_by < SAME_SIZE and is_reachable else []
    return []


def _reads_on(upper: Line, lower: Line, widest_spacing: float, heading_size: float) -> bool:
    above, below = upper.span, lower.span
    is_finished, is_full = _is_finished(upper), _is_full(upper, lower)
    is_mid_sentence = not is_finished and (below.text[0].islower() or above.text.endswith("-"))
    if above.is_bold != below.is_bold and not is_mid_sentence:
        return False
    if opens_item(below.text):
        # A year or a reference can look like a number, but it follows a full, unfinished line.
        is_plain_item = below.text[0] in BULLETS or division(below.text) or opens_item(above.text)
        if is_plain_item or is_finished or not is_full:
            return False
    if not _share_column(upper, lower):
        return is_mid_sentence or (is_full and not is_finished and above.size < heading_size)
    if above.size >= heading_size:
        return _spacing(upper, lower) < 2 and not division(above.text)
    is_indented = below.box.left > above.box.left + below.size / 2 and not opens_item(above.text)
    if is_mid_sentence:
        # A symbol from another font can push one line further down than the rest.
        return _spacing(upper, lower) <= PARAGRAPH_SPACING * widest_spacing
    return (
        is_full and _spacing(upper, lower) <= widest_spacing and not (is_finished and is_indented)
    )


def _share_column(upper: Line, lower: Line) -> bool:
    return (upper.page, upper.column) == (lower.page, lower.column)


def _spacing(upper: Line, lower: Line) -> float:
    return (lower.span.box.bottom - upper.span.box.bottom) / lower.span.size


def _is_finished(line: Line) -> bool:
    return bool(_SENTENCE_END.search(line.span.text))


def _is_full(upper: Line, lower: Line) -> bool:
    """Whether the lower line's first word would not have fitted on the upper one."""
    above, below = upper.span, lower.span
    word = re.match(r"[!-~]*", below.text)
    needed = below.box.width * (len(word[0]) + 1) / len(below.text) if word else 0
    room = upper.column.right - above.box.right
    return above.box.width > SHORT_LINE * above.size and room < needed + 2 * above.size
