"""Walks a Word document's paragraphs, tables, text boxes and notes."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from ingest.readers.docx.numbering import Numbering
from ingest.readers.docx.styles import Styles, W, is_on, value
from ingest.readers.drawings import DIAGRAM_DATA, chart_parts, paragraphs
from ingest.readers.grid import Cell, is_layout, table_parts
from ingest.readers.lines import looks_like_heading, raised, unwrap
from ingest.readers.outline import Heading, Part, flatten
from ingest.readers.symbols import in_font
from ingest.readers.trees import Element, name

# A bold line that was never given a heading's style ranks below all nine that were.
_BOLD_LINE_LEVEL = 10
# Deleted and moved text, the second copy of a text box, pronunciation guides, and formatting.
_UNSEEN = {"del", "moveFrom", "Fallback", "rt", "pPr", "rPr", "sdtPr"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_CHART = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
# Without these, a fraction or a power in a formula would run together into one number.
_FORMULA_MARKS = {
    "num": ("(", ")/"),
    "den": ("(", ")"),
    "d": ("(", ")"),
    "sup": ("^(", ")"),
    "rad": ("√(", ")"),
}


class Body:
    """`linked` gives the tree of the part that the document links to by this id."""

    def __init__(
        self,
        styles: Styles,
        numbering: Numbering,
        notes: list[Element],
        linked: Callable[[str], Element],
    ) -> None:
        self._linked = linked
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
        """A paragraph's text. Its text boxes, drawings and notes are added to `attached`."""
        for child in parent:
            tag = name(child)
            if tag == "t":
                yield _as_formatted(child.text or "", parent)
            elif tag == "sym":
                stored = chr(int(child.get(W + "char", "20"), 16))
                # One that is not known is an ornament, and its code means nothing without the font.
                yield in_font(stored, child.get(W + "font")).replace(stored, "")
            elif tag == "ffData":
                yield _form_value(child)
            elif tag in _CHARACTERS:
                yield _CHARACTERS[tag]
            elif tag == "txbxContent":
                attached += self.parts(child)
            elif tag == "relIds":
                attached += paragraphs(self._linked(child.get(DIAGRAM_DATA, "")))
            elif tag == "chart":
                attached += chart_parts(self._linked(child.get(_CHART, "")))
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


def _as_formatted(text: str, run: Element) -> str:
    for fonts in run.iterfind(f"{W}rPr/{W}rFonts"):
        text = in_font(text, fonts.get(W + "ascii"))
    return raised(text) if value(run, "rPr", "vertAlign") == "superscript" else text


def _form_value(field: Element) -> str:
    """A check box or drop-down list of the older kind, whose state is not in the text."""
    if value(field, "checkBox") is not None:
        state = value(field, "checkBox", "checked") or value(field, "checkBox", "default")
        return "☒" if is_on(state) else "☐"
    choices = [entry.get(W + "val", "") for entry in field.iter(W + "listEntry")]
    chosen = int(value(field, "ddList", "result") or value(field, "ddList", "default") or 0)
    return choices[chosen] if chosen < len(choices) else ""


def _is_deleted(paragraph: Element) -> bool:
    return any(value(paragraph, "pPr", "rPr", change) for change in ("del", "moveFrom"))
