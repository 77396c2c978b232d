"""Walks a Word document's paragraphs, tables, text boxes and notes."""

from collections.abc import Iterator
from dataclasses import replace

from ingest.readers.docx.numbering import Numbering
from ingest.readers.docx.styles import Styles, W, is_on, value
from ingest.readers.grid import Cell, is_layout, table_parts
from ingest.readers.lines import looks_like_heading, raised, unwrap
from ingest.readers.outline import Heading, Part, flatten
from ingest.readers.trees import Element, name

# A bold line that was never given a heading's style ranks below all nine that were.
_BOLD_LINE_LEVEL = 10
# Deleted and moved text, the second copy of a text box, pronunciation guides, and formatting.
_UNSEEN = {"del", "moveFrom", "Fallback", "rt", "pPr", "rPr", "sdtPr"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Without these, a fraction or a power in a formula would run together into one number.
_FORMULA_MARKS = {
    "num": ("(", ")/"),
    "den": ("(", ")"),
    "d": ("(", ")"),
    "sup": ("^(", ")"),
    "rad": ("√(", ")"),
}


class Body:
    def __init__(self, styles: Styles, numbering: Numbering, notes: list[Element]) -> None:
        self._styles = styles
        self._numbering = numbering
        self._notes = {
            (f"{name(note)}Reference", note.get(W + "id")): note for root in notes for note in root
        }

    def parts(self, container: Element) -> list[Part]:
        found: list[Part] = []
        in_list = False
        for element in _within(container, "p", "tbl"):
            if name(element) == "tbl":
                found += self._table(element)
                in_list = False
                continue
            attached: list[Part] = []
            lines = "".join(self._pieces(element, attached)).split("\n")
            text = "\n".join(filter(None, map(unwrap, lines)))
            is_deleted = not text and _is_deleted(element)
            marker = "" if is_deleted else self._numbering.marker(element)
            # The table of contents only repeats the headings, and would outrank them in a search.
            if text and not self._styles.name(element).startswith("toc "):
                level = self._heading_level(element, text, marker, container)
                if level is not None:
                    found.append(Heading(level, marker.lstrip(" -") + text))
                elif marker and in_list:
                    found[-1] = f"{found[-1]}\n{marker}{text}"
                else:
                    found.append(marker + text)
                in_list = bool(marker) and level is None
            found += attached
            in_list = in_list and not attached
        return found

    def _heading_level(
        self, paragraph: Element, text: str, marker: str, container: Element
    ) -> int | None:
        level = self._styles.heading_level(paragraph)
        could_be_heading = name(container) == "body" and marker.strip() != "-"
        if level is None and could_be_heading and looks_like_heading(text) and _is_bold(paragraph):
            return _BOLD_LINE_LEVEL
        return level

    def _pieces(self, parent: Element, attached: list[Part]) -> Iterator[str]:
        """A paragraph's text. Its text boxes and notes are added to `attached`."""
        for child in parent:
            tag = name(child)
            if tag == "t":
                is_raised = value(parent, "rPr", "vertAlign") == "superscript"
                yield raised(child.text or "") if is_raised else child.text or ""
            elif tag in _CHARACTERS:
                yield _CHARACTERS[tag]
            elif tag == "txbxContent":
                attached += self.parts(child)
            elif tag.endswith("noteReference"):
                note = self._notes.pop((tag, child.get(W + "id")), None)
                attached += [] if note is None else self.parts(note)
            elif tag not in _UNSEEN and not _is_struck_or_hidden(child):
                opening, closing = _FORMULA_MARKS.get(tag, ("", ""))
                inner = "".join(self._pieces(child, attached))
                yield inner and opening + inner + closing

    def _table(self, table: Element) -> list[Part]:
        rows = [row for row in _within(table, "tr") if value(row, "trPr", "del") is None]
        contents = [[self.parts(cell) for cell in _within(row, "tc")] for row in rows]
        if is_layout(contents):
            return [part for row in contents for cell in row for part in cell]
        cells: list[Cell] = []
        above: dict[int, int] = {}  # For each column, the index of its latest cell.
        for top, (row, row_contents) in enumerate(zip(rows, contents, strict=True)):
            left = int(value(row, "trPr", "gridBefore") or 0)
            for source, content in zip(_within(row, "tc"), row_contents, strict=True):
                width = int(value(source, "tcPr", "gridSpan") or 1)
                if value(source, "tcPr", "vMerge") not in (None, "restart") and left in above:
                    merged = cells[above[left]]
                    cells[above[left]] = replace(merged, rows=top - merged.row + 1)
                else:
                    above[left] = len(cells)
                    cells.append(Cell(flatten(content), top, left, 1, width, _is_bold(source)))
                left += width
        return table_parts(cells)


def _within(parent: Element, *names: str) -> Iterator[Element]:
    """The nearest descendants with these names, through wrappers such as content controls."""
    for child in parent:
        if name(child) in names:
            yield child
        elif name(child) not in _UNSEEN:
            yield from _within(child, *names)


def _is_bold(element: Element) -> bool:
    runs = (run for run in _within(element, "r") if run.findtext(W + "t", "").strip())
    return all(is_on(value(run, "rPr", "b")) for run in runs)


def _is_struck_or_hidden(run: Element) -> bool:
    return any(is_on(value(run, "rPr", effect)) for effect in ("vanish", "strike", "dstrike"))


def _is_deleted(paragraph: Element) -> bool:
    return any(value(paragraph, "pPr", "rPr", change) for change in ("del", "moveFrom"))
