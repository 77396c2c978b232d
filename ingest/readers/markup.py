"""The headings, paragraphs, lists and tables of an HTML tree."""

import re
from collections.abc import Iterator

import lxml.html
from lxml.html import HtmlElement

from ingest.readers.grid import Cell, table_parts
from ingest.readers.lines import unwrap
from ingest.readers.outline import Heading, Part
from ingest.sections import Table

_UNSEEN = {"head", "script", "style", "template", "noscript", "svg", "iframe", "del", "s", "rt"}
_BLOCKS = {
    "address",
    "article",
    "aside",
    "blockquote",
    "body",
    "caption",
    "center",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "fieldset",
    "figcaption",
    "figure",
    "footer",
    "form",
    "header",
    "hr",
    "legend",
    "li",
    "main",
    "nav",
    "p",
    "section",
    "summary",
    "td",
    "th",
    "tr",
}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_HIDING_STYLE = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden")
_LINE_BREAK = "\u2028"


def parse(source: str) -> HtmlElement:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    return lxml.html.document_fromstring((source.strip() or "<p>").encode(), parser)


def parts(element: HtmlElement) -> list[Part]:
    """What a browser shows of the element's content."""
    found: list[Part] = []
    run: list[str] = []

    def end_paragraph() -> None:
        lines = filter(None, map(unwrap, "".join(run).split(_LINE_BREAK)))
        if paragraph := "\n".join(lines):
            found.append(paragraph)
        run.clear()

    def walk(parent: HtmlElement) -> None:
        run.append(parent.text or "")
        for child in parent:
            if child.tag == "br":
                run.append(_LINE_BREAK)
            elif _is_seen(child):
                inner = _block_parts(child)
                if inner is None:
                    walk(child)
                else:
                    end_paragraph()
                    found.extend(inner)
            run.append(child.tail or "")

    walk(element)
    end_paragraph()
    return found


def text(element: HtmlElement) -> str:
    return " ".join(_lines(parts(element)))


def _is_seen(element: HtmlElement) -> bool:
    if not isinstance(element.tag, str) or element.tag in _UNSEEN:
        return False
    return not _HIDING_STYLE.search(element.get("style", ""))


def _block_parts(element: HtmlElement) -> list[Part] | None:
    """The parts of an element that stands on lines of its own; None for an inline one."""
    if element.tag in _HEADINGS:
        return [Heading(_HEADINGS[element.tag], text(element))]
    if element.tag in ("ul", "ol"):
        return _list(element)
    if element.tag == "table":
        return _table(element)
    if element.tag == "pre":
        for line_break in element.iter("br"):
            line_break.text = "\n"
        return [element.text_content().strip("\n")]
    return parts(element) if element.tag in _BLOCKS else None


def _list(element: HtmlElement) -> list[Part]:
    found: list[Part] = [unwrap(element.text or "")]
    number = _integer(element, "start")
    for item in filter(_is_seen, element):
        marker = "  "
        inner = _block_parts(item) or parts(item)
        if item.tag == "li":
            number = _integer(item, "value", number)
            marker = f"{number}. " if element.tag == "ol" else "- "
            number += 1
        for part in [*inner, *filter(None, [unwrap(item.tail or "")])]:
            if isinstance(part, str):
                lines = marker + part.replace("\n", "\n  ")
                previous = found.pop() if isinstance(found[-1], str) else ""
                found.append(f"{previous}\n{lines}" if previous else lines)
            else:
                found.append(part)
            marker = "  "
    return [part for part in found if part]


def _table(element: HtmlElement) -> list[Part]:
    rows = filter(_is_seen, element.xpath("tr | */tr"))
    cells = [[cell for cell in row if cell.tag in ("td", "th")] for row in rows]
    grid = [
        [Cell(text(cell), _integer(cell, "colspan"), _integer(cell, "rowspan")) for cell in row]
        for row in cells
    ]
    return table_parts(grid, " ".join(map(text, element.findall("caption"))))


def _lines(found: list[Part]) -> Iterator[str]:
    for part in found:
        if isinstance(part, str):
            yield from map(str.strip, part.split("\n"))
        elif isinstance(part, Heading):
            yield part.text
        elif isinstance(part, Table):
            yield from (" ".join(row) for row in (part.columns, *part.rows))


def _integer(element: HtmlElement, attribute: str, default: int = 1) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if value.isdecimal() else default
