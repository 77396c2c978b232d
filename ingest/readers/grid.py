"""Makes a table out of a grid of cells."""

from dataclasses import dataclass

from ingest.readers.outline import Part
from ingest.sections import Table


@dataclass(frozen=True)
class Cell:
    text: str
    columns: int = 1
    rows: int = 1


def table_parts(grid: list[list[Cell]], title: str = "") -> list[Part]:
    width = max(map(len, grid), default=0)
    rows = [tuple(cell.text for cell in row) + ("",) * (width - len(row)) for row in grid]
    rows = [row for row in rows if any(row)]
    return [Table(rows[0], tuple(rows[1:]), title)] if rows else []
