"""The headings, paragraphs, lists and tables of an HTML tree."""

import re

import lxml.html
from lxml.html import HtmlElement

from ingest.readers import trees
from ingest.readers.counters import spell
from ingest.readers.grid import Cell, is_layout, table_parts
from ingest.readers.lines import raised, unwrap
from ingest.readers.outline import Heading, Part, flatten

_UNSEEN = re.compile(
    "head|title|script|style|template|noscript|svg|iframe|select|del|s|strike|r[pt]"
)
_BLOCK = re.compile(
    "address|article|aside|blockquote|body|button|caption|center|d[dlt]|details|div|fieldset"
    "|figcaption|figure|footer|form|header|hr|legend|li|main|nav|p|section|summary|t[dhr]"
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_HIDING_STYLE = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden")
_STRIKING_STYLE = re.compile(r"(?i)text-decoration[-\w]*\s*:[^;]*line-through")
# Text for screen readers alone, and the page numbers of an e-book's printed edition.
_UNSEEN_KINDS = {"sr-only", "visually-hidden", "screen-reader-text", "pagebreak"}
_TABLE_PART = re.compile("caption|colgroup|col|form|thead|tbody|tfoot|t[dhr]")
_PLAIN_TEXT = ".//text()[normalize-space() and not(ancestor::b or ancestor::strong)]"
_LINE_BREAK = "\u2028"


def parse(source: str) -> HtmlElement:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    page = lxml.html.document_fromstring(f"{source}<p>".encode(), parser)
    trees.check_depth(page)
    return page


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
            elif (child.tag == "sup" or "noteref" in _kinds(child)) and _is_seen(child):
                run.append(raised(text(child)))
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
    return flatten(parts(element))


def _is_seen(element: HtmlElement) -> bool:
    if not isinstance(element.tag, str) or _UNSEEN.fullmatch(element.tag):
        return False
    style = element.get("style", "")
    if _STRIKING_STYLE.search(style) or _kinds(element) & _UNSEEN_KINDS:
        return False
    is_hidden = "hidden" in element.attrib or _HIDING_STYLE.search(style)
    # A closed tab or accordion is one click from being seen.
    opens = "aria-labelledby" in element.attrib or element.get("hidden") == "until-found"
    return opens or not is_hidden


def _kinds(element: HtmlElement) -> set[str]:
    names = " ".join(element.get(attribute, "") for attribute in ("class", "role", "epub:type"))
    return {name.removeprefix("doc-") for name in names.split()}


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
    return parts(element) if _BLOCK.fullmatch(trees.name(element)) else None


def _list(element: HtmlElement) -> list[Part]:
    found: list[Part] = [unwrap(element.text or "")]
    number = _integer(element, "start")
    for item in filter(_is_seen, element):
        marker = "  "
        inner = _block_parts(item)
        inner = parts(item) if inner is None else inner
        if item.tag == "li":
            number = _integer(item, "value", number)
            marker = f"{spell(number, element.get('type', '1'))}. " if element.tag == "ol" else "- "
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
    rows = [
        [cell for cell in row.iterchildren("td", "th") if _is_seen(cell)]
        for row in element.xpath("thead/tr")
        + element.xpath("tr | tbody/tr | form/tr")
        + element.xpath("tfoot/tr")
        if _is_seen(row)
    ]
    caption = " ".join(map(text, element.findall("caption")))
    # What stands in a table but in no cell is shown above it.
    found: list[Part] = [
        part
        for stray in element.xpath("(. | tbody | tr | tbody/tr)/*")
        if not _TABLE_PART.fullmatch(trees.name(stray)) and _is_seen(stray)
        for part in parts(stray)
    ]
    contents = [[parts(cell) for cell in row] for row in rows]
    if element.get("role") == "presentation" or is_layout(contents):
        found += [caption] if caption else []
        return found + [part for row in contents for cell in row for part in cell]

    cells = []
    spanning: list[Cell] = []
    for top, (row, row_contents) in enumerate(zip(rows, contents, strict=True)):
        spanning = [cell for cell in spanning if cell.row + cell.rows > top]
        taken = {cell.column: cell.columns for cell in spanning}
        left = 0
        for source, content in zip(row, row_contents, strict=True):
            while left in taken:
                left += taken[left]
            height, width = (
                _integer(source, "rowspan") or len(rows),
                _integer(source, "colspan") or 1,
            )
            is_stressed = source.tag == "th" or not source.xpath(_PLAIN_TEXT)
            cells.append(Cell(flatten(content), top, left, height, width, is_stressed))
            spanning.append(cells[-1])
            left += width
    return found + table_parts(cells, caption)


def _integer(element: HtmlElement, attribute: str, default: int = 1) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if value.isdecimal() else default
