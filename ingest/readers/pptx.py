"""A slide deck: each shown slide under its title, from top to bottom, then its speaker notes."""

from collections.abc import Iterable, Iterator
from io import BytesIO

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.base import BaseShape
from pptx.shapes.graphfrm import GraphicFrame
from pptx.shapes.group import GroupShape
from pptx.slide import Slide

from ingest import limits
from ingest.readers import archive, trees
from ingest.readers.counters import spell
from ingest.readers.grid import Cell, table_parts
from ingest.readers.lines import raised, unwrap
from ingest.readers.outline import Content, Heading, Page, Part, flatten
from ingest.readers.trees import Element

_RUNNING = (PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER)
_BULLETED = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)
_COUNTERS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I", "ea1ChsP": "一"}
_DIAGRAM_DATA = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}dm"


def read(data: bytes) -> Content:
    archive.checked(data)
    slides = pptx.Presentation(BytesIO(data)).slides
    limits.check_count(len(slides), limits.PAGES, "slides")
    parts: list[Part] = []
    for number, slide in enumerate(slides, 1):
        trees.check_depth(slide.element)
        if slide.element.get("show") not in ("0", "false"):
            parts += [Page(number), *_slide_parts(slide, number)]
    return Content(parts)


def _slide_parts(slide: Slide, number: int) -> list[Part]:
    title = slide.shapes.title
    heading = flatten(_paragraphs(title.element)) if title else ""
    parts = list(_shape_parts((shape for shape in slide.shapes if shape != title), slide))
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder):
        parts += _paragraphs(notes.element)
    if not heading and not parts:
        return []
    is_cover = (
        number == 1 and title and title.placeholder_format.type == PP_PLACEHOLDER.CENTER_TITLE
    )
    return [Heading(0 if is_cover and heading else 1, heading or f"Slide {number}"), *parts]


def _shape_parts(shapes: Iterable[BaseShape], slide: Slide) -> Iterator[Part]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        kind = shape.placeholder_format.type if shape.is_placeholder else None
        if kind in _RUNNING or shape.element.xpath("*/p:cNvPr[@hidden='1']"):
            continue
        if isinstance(shape, GroupShape):
            yield from _shape_parts(shape.shapes, slide)
        elif isinstance(shape, GraphicFrame):
            yield from _frame_parts(shape, slide)
        else:
            yield from _paragraphs(shape.element, kind in _BULLETED)


def _frame_parts(frame: GraphicFrame, slide: Slide) -> Iterator[Part]:
    yield from table_parts(
        Cell(
            flatten(_paragraphs(cell)),
            top,
            left,
            int(cell.get("rowSpan", 1)),
            int(cell.get("gridSpan", 1)),
        )
        for top, row in enumerate(frame.element.iterfind(".//{*}tr"))
        for left, cell in enumerate(row.iterfind("{*}tc"))
        if not cell.get("hMerge") and not cell.get("vMerge")
    )
    if frame.has_chart:
        yield from _chart_parts(frame.chart.element)
    for diagram in frame.element.iterfind(".//{*}relIds"):
        yield from _paragraphs(
            trees.parse(slide.part.related_part(diagram.attrib[_DIAGRAM_DATA]).blob)
        )


def _chart_parts(chart: Element) -> list[Part]:
    """A chart as the table of its figures: a row for each category, a column for each series."""
    cells = []
    for left, series in enumerate(chart.iterfind(".//{*}ser"), 1):
        cells.append(Cell(series.findtext("{*}tx//{*}v", ""), 0, left))
        for column, axis in ((0, "cat"), (left, "val")):
            for point in series.iterfind(f"{{*}}{axis}//{{*}}pt"):
                cells.append(Cell(point.findtext("{*}v", ""), int(point.attrib["idx"]) + 1, column))
    title = " ".join(flatten(_paragraphs(each)) for each in chart.iterfind("{*}chart/{*}title"))
    return table_parts(cells, title)


def _paragraphs(shape: Element, has_bullets: bool = False) -> list[Part]:
    lines = []
    counts: dict[int, int] = {}
    for paragraph in shape.iterfind(".//{*}p"):
        if not (text := unwrap("".join(map(_run_text, paragraph)))):
            continue
        level = next((int(style.get("lvl", 0)) for style in paragraph.iterfind("{*}pPr")), 0)
        count = counts.get(level)
        counts = {outer: number for outer, number in counts.items() if outer < level}
        marker = ""
        if (counter := paragraph.find("{*}pPr/{*}buAutoNum")) is not None:
            counts[level] = count + 1 if count else int(counter.get("startAt", 1))
            marker = spell(counts[level], _COUNTERS.get(counter.get("type", "")[:7], "1")) + ". "
        elif paragraph.find("{*}pPr/{*}buChar") is not None or (
            has_bullets and paragraph.find("{*}pPr/{*}buNone") is None
        ):
            marker = "- "
        lines.append("  " * level + marker + text)
    return ["\n".join(lines)] if lines else []


def _run_text(run: Element) -> str:
    if trees.name(run) == "br":
        return "\n"
    is_raised = any(style.get("baseline", "0")[0] not in "-0" for style in run.iterfind("{*}rPr"))
    text = run.findtext("{*}t", "")
    return raised(text) if is_raised else text
