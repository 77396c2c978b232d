"""Boxes on a page, in points, measured rightwards and downwards."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def holds(self, other: "Box") -> bool:
        x, y = other.centre
        return self.left < x < self.right and self.top < y < self.bottom

    def is_level_with(self, other: "Box") -> bool:
        shared = min(self.bottom, other.bottom) - max(self.top, other.top)
        return shared >= min(self.height, other.height) / 2


@dataclass(frozen=True, slots=True)
class Span:
    """Text on one line with no wide gap in it. `order` is its place in the page's drawing."""

    box: Box
    text: str
    size: float
    is_bold: bool
    order: int


def around(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def rows_of(spans: Sequence[Span]) -> list[list[Span]]:
    """The spans that stand level with each other, from top to bottom and left to right."""
    rows: list[list[Span]] = []
    for span in sorted(spans, key=lambda span: span.box.top):
        if rows and rows[-1][0].box.is_level_with(span.box):
            rows[-1].append(span)
        else:
            rows.append([span])
    return [sorted(row, key=lambda span: span.box.left) for row in rows]
