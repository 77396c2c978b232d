"""Takes a page's runs of text and ruled lines from PDFium, turned so that the text is upright."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import pypdfium2
from pypdfium2 import raw

from ingest.readers.lines import raised, unwrap
from ingest.readers.pdf.geometry import Box, Span
from ingest.readers.pdf.ruled import Grid, find_grids
from ingest.readers.pdf.spelling import normal_characters

# A gap of this many font sizes parts two cells or columns; justified text rarely stretches so far.
SPAN_GAP = 1.0
# A filled shape thinner than this, in points, is a ruled line.
RULE_THICKNESS = 2.5
# A page without text but with this many shapes probably has its letters drawn as outlines.
DRAWN_TEXT_SHAPES = 50
# Images that cover more of a page than this could be a scan; less is a logo.
PICTURE_SHARE = 0.1
# Symbols and bullets are unprintable too, but never this much of a page.
GARBLED_SHARE = 0.3

_DOT_LEADER = re.compile(r"(?:\. ?){5,}")
_BOLD_FONT = re.compile(rb"(?i)bold|black|heavy|demi|-medi|cmbx")


@dataclass(frozen=True)
class Sheet:
    """One page. `asides` are the runs of text that stand at a right angle to the rest."""

    box: Box
    spans: list[Span]
    grids: list[Grid]
    asides: list[Span]
    has_picture: bool


def read_page(page: pypdfium2.PdfPage) -> Sheet:
    text = page.get_textpage()
    words = list(_words(text))
    is_garbled = _is_garbled("".join(word.text for _, word in words))
    words = [] if is_garbled else words
    turns = Counter(turn for turn, word in words for _ in word.text)
    upright = max(turns, key=turns.__getitem__, default=0)
    shapes = list(page.get_objects([raw.FPDF_PAGEOBJ_PATH]))
    grids = find_grids([_turned(rule, upright) for shape in shapes for rule in _rules(shape)])
    spans = _spans([word for turn, word in words if turn == upright], grids)
    asides = [
        replace(span, box=_turned(_corners(span.box), (upright - other) % 4))
        for other in sorted(turns.keys() - {upright})
        for span in _spans([word for turn, word in words if turn == other], [])
    ]
    box = _turned(page.get_bbox(), upright)
    images = [
        _turned(image.get_bounds(), 0) for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])
    ]
    covered = sum(image.width * image.height for image in images) / (box.width * box.height)
    has_picture = is_garbled or covered > PICTURE_SHARE or len(shapes) >= DRAWN_TEXT_SHAPES
    page.close()
    return Sheet(box, spans, grids, asides, has_picture)


def _is_garbled(text: str) -> bool:
    """Whether the fonts hide which letters they draw, leaving only codes to be read."""
    return sum(not letter.isprintable() for letter in text) > GARBLED_SHARE * len(text)


def _turned(corners: tuple[float, float, float, float], turn: int) -> Box:
    """Two corners in PDF space as a box measured downwards, for text at this many right angles."""
    x0, y0, x1, y1 = corners
    for _ in range(turn):
        x0, y0, x1, y1 = y0, -x0, y1, -x1
    return Box(min(x0, x1), -max(y0, y1), max(x0, x1), -min(y0, y1))


def _corners(box: Box) -> tuple[float, float, float, float]:
    return box.left, -box.top, box.right, -box.bottom


def _words(text: pypdfium2.PdfTextPage) -> Iterator[tuple[int, Span]]:
    """Each word with the space after it, and the right angles by which it is turned."""
    handle, rect = text.raw, raw.FS_RECTF()
    letters, first, turn, size, is_bold = "", 0, 0, 0.0, False
    start = last = Box(0, 0, 0, 0)

    def word(ending: str = "") -> Iterator[tuple[int, Span]]:
        if letters and turn >= 0:
            box = Box(start.left, start.top, max(start.right, last.right), start.bottom)
            yield turn, Span(box, letters + ending, size, is_bold, first)

    for index in range(text.count_chars()):
        letter = chr(min(raw.FPDFText_GetUnicode(handle, index), 0x10FFFF))
        if letter.isspace():
            yield from word(" ")
            letters = ""
            continue
        raw.FPDFText_GetLooseCharBox(handle, index, rect)
        corners = rect.left, rect.bottom, rect.right, rect.top
        box = _turned(corners, turn)
        is_level = abs(box.bottom - last.bottom) < size / 4
        if not (letters and is_level and last.left - size / 2 <= box.left < last.right + size / 10):
            yield from word()
            letters, first = "", index
            turn, size, is_bold = _style(handle, index)
            start = box = _turned(corners, turn)
        # PDFium replaces a hyphen at a line's end with a control character.
        letters += "-" if letter in "\x02\ufffe" else letter
        last = box
    yield from word()


def _style(handle: object, index: int) -> tuple[int, float, bool]:
    """A character's turn (-1 for a slanting watermark), size on the page, and boldness."""
    matrix, font = raw.FS_MATRIX(), ctypes.create_string_buffer(128)
    raw.FPDFText_GetMatrix(handle, index, matrix)
    raw.FPDFText_GetFontInfo(handle, index, font, len(font), None)
    turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
    size = abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)
    turn = round(turns) % 4 if abs(turns - round(turns)) < 0.15 else -1
    return turn, max(size, 1), bool(_BOLD_FONT.search(font.value))


def _spans(words: list[Span], grids: list[Grid]) -> list[Span]:
    runs: list[list[Span]] = []
    for word in words:
        if runs and _continues(runs[-1][-1], word, grids):
            runs[-1].append(word)
        else:
            runs.append([word])
    return [span for span in map(_joined, runs) if span.text]


def _continues(before: Span, word: Span, grids: list[Grid]) -> bool:
    size = max(before.size, word.size)
    is_next = -size < word.box.left - before.box.right < SPAN_GAP * size
    return (
        is_next
        and before.box.is_level_with(word.box)
        and not any(grid.parts(before.box, word.box) for grid in grids)
    )


def _joined(words: list[Span]) -> Span:
    # Code and footnote marks are smaller than their line; a larger initial is a single letter.
    main = max(words, key=lambda word: (len(word.text.strip()) > 1, word.size, len(word.text)))
    text = ""
    for word in words:
        is_raised = (
            word.size < 0.85 * main.size and word.box.bottom < main.box.bottom - main.size / 4
        )
        text += raised(word.text) if is_raised else word.text
    box = Box(words[0].box.left, main.box.top, words[-1].box.right, main.box.bottom)
    is_bold = all(word.is_bold for word in words)
    return Span(
        box,
        unwrap(_DOT_LEADER.sub(" … ", normal_characters(text))),
        main.size,
        is_bold,
        words[0].order,
    )


def _rules(shape: pypdfium2.PdfObject) -> Iterator[tuple[float, float, float, float]]:
    """The lines of a stroked shape and the slivers of a filled one, as two corners each."""
    fill, is_stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(shape, fill, is_stroked)
    matrix, holder = shape.get_matrix(), shape.container
    while holder is not None:
        matrix, holder = matrix.multiply(holder.get_matrix()), holder.container
    x, y = ctypes.c_float(), ctypes.c_float()
    outlines: list[list[tuple[float, float]]] = []
    for index in range(raw.FPDFPath_CountSegments(shape)):
        segment = raw.FPDFPath_GetPathSegment(shape, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        kind = raw.FPDFPathSegment_GetType(segment)
        if kind != raw.FPDF_SEGMENT_LINETO or not outlines:
            outlines.append([])
        outlines[-1].append(matrix.on_point(x.value, y.value))
    for points in outlines:
        for piece in pairwise(points) if is_stroked.value else [points]:
            xs, ys = zip(*piece, strict=True)
            thickness, length = sorted((max(xs) - min(xs), max(ys) - min(ys)))
            if thickness <= RULE_THICKNESS < length:
                yield min(xs), min(ys), max(xs), max(ys)
