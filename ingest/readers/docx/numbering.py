"""Counts Word's automatic numbers, which are shown before a paragraph but not stored in it."""

import re

from ingest.readers.counters import spell
from ingest.readers.docx.styles import Styles, W, is_on, value
from ingest.readers.trees import Element

_COUNTERS = {
    "decimalZero": "01",
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
    "chineseCounting": "一",
    "chineseCountingThousand": "一",
    "japaneseCounting": "一",
    "taiwaneseCounting": "一",
    "taiwaneseCountingThousand": "一",
    "ideographDigital": "一",
    "chineseLegalSimplified": "壹",
    "ideographTraditional": "甲",
    "decimalEnclosedCircle": "①",
    "decimalEnclosedCircleChinese": "①",
}


class Numbering:
    """Ask for each paragraph's marker once, in the document's order."""

    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._definitions: dict[str | None, tuple[str | None, dict[int, Element]]] = {}
        self._restarts: dict[tuple[str | None, int], int] = {}
        # Lists that share an abstract definition count on from one another.
        self._counts: dict[str | None, dict[int, int]] = {}
        abstracts = {each.get(W + "abstractNumId"): each for each in root.iter(W + "abstractNum")}
        by_style = {value(each, "styleLink"): key for key, each in abstracts.items()}
        for instance in root.iter(W + "num"):
            list_id, key = instance.get(W + "numId"), value(instance, "abstractNumId")
            if key not in abstracts:
                continue
            if link := value(abstracts[key], "numStyleLink"):
                key = by_style.get(link, key)
            levels = (*abstracts[key].iter(W + "lvl"), *instance.iter(W + "lvl"))
            self._definitions[list_id] = key, {_depth(level): level for level in levels}
            for override in instance.iter(W + "lvlOverride"):
                if start := value(override, "startOverride"):
                    self._restarts[list_id, _depth(override)] = int(start)

    def marker(self, paragraph: Element) -> str:
        """The indented bullet or number, with a space after it; empty outside a list."""
        list_id = self._styles.inherited(paragraph, "numPr", "numId")
        key, levels = self._definitions.get(list_id, (None, {}))
        style = value(paragraph, "pPr", "pStyle")
        tied = (
            depth for depth, level in levels.items() if style and value(level, "pStyle") == style
        )
        depth = int(self._styles.inherited(paragraph, "numPr", "ilvl") or next(tied, 0))
        if depth not in levels:
            return ""
        counts = self._counts.setdefault(key, {})
        for outer in levels.keys() & range(depth):
            counts.setdefault(outer, _start(levels[outer]))
        following = counts[depth] + 1 if depth in counts else _start(levels[depth])
        counts[depth] = self._restarts.pop((list_id, depth), following)
        for inner in counts.keys() & levels.keys():
            # A level can count on through those above it, as articles do through chapters.
            if depth < min(inner, int(value(levels[inner], "lvlRestart") or inner)):
                del counts[inner]
        label = _label(levels, counts, depth)
        return f"{'  ' * depth}{label} " if label else ""


def _depth(level: Element) -> int:
    return int(level.get(W + "ilvl", 0))


def _start(level: Element) -> int:
    return int(value(level, "start") or 1)


def _label(levels: dict[int, Element], counts: dict[int, int], depth: int) -> str:
    level = levels[depth]
    if value(level, "numFmt") == "bullet":
        return "-"

    def number(slot: re.Match[str]) -> str:
        named = int(slot[1]) - 1
        kind = value(levels.get(named, level), "numFmt") or ""
        counter = "1" if is_on(value(level, "isLgl")) else _COUNTERS.get(kind, "1")
        return "" if kind == "none" else spell(counts.get(named, 1), counter)

    return re.sub(r"%(\d)", number, value(level, "lvlText") or "").strip()
