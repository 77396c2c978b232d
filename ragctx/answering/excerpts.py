"""A passage's sentences, what each needs beside it to make sense, and how some read together."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from ragctx.memory.cues import cue
from ragctx.text import letters, searched_by, sentences

_STEP = re.compile(r"\s*\d{1,2}(?:[.)]\s|、)")
_ITEM = re.compile(rf"{_STEP.pattern}|\s*(?:[-*•]\s|[（(][一二三四五六七八九十\da-z]{{1,3}}[）)])")
_RULE = re.compile(r"\|(?: --- \|)+\s*")
_SECTION = "## "


@dataclass(frozen=True)
class Sentence:
    """A table row is one sentence. `text` keeps the space or line break that follows it."""

    text: str
    line: int
    # The places of the sentences that must be quoted with it: a row's header, an item's lead-in.
    needs: tuple[int, ...] = ()
    # The section that it is under, where the passage spans several.
    section: str = ""
    # The place of the first step, if it opens a step of a numbered list.
    steps: int | None = None

    @cached_property
    def words(self) -> set[str]:
        return searched_by(self.text)

    @property
    def is_row(self) -> bool:
        return self.text.startswith("|")

    @property
    def announces(self) -> bool:
        """Whether it only leads to what follows, as a question or a lead-in does."""
        return self.text.rstrip().endswith((":", "：", "?", "？"))


def parse(text: str) -> list[Sentence]:
    found: list[Sentence] = []
    section, steps = "", None
    # What the lines that follow hang from: a table's header, or a list's lead-in.
    head: tuple[int, ...] = ()
    for number, line in enumerate(re.findall(r"[^\n]*\S[^\n]*\n*", text)):
        place = len(found)
        if line.startswith(_SECTION):
            section, steps, head = line.removeprefix(_SECTION).strip(), None, ()
        elif _RULE.fullmatch(line):
            head = (place - 1, place) if place else ()
            found.append(Sentence(line, number, section=section))
        elif line.startswith("|"):
            found.append(Sentence(line, number, head, section))
        else:
            if step := _STEP.match(line):
                steps = place if steps is None or letters(step[0]) == "1" else steps
            is_item = bool(_ITEM.match(line))
            for offset, sentence in enumerate(sentences(line)):
                needs = (place,) if is_item and offset else head if is_item else ()
                if place + offset and cue("anaphor").match(sentence):
                    needs = (*needs, place + offset - 1)
                opens = steps if step and not offset else None
                found.append(Sentence(sentence, number, needs, section, opens))
            if not is_item:
                head = (len(found) - 1,) if found[-1].announces else ()
    return found


def with_needs(parsed: Sequence[Sentence], place: int) -> set[int]:
    places, waiting = set(), [place]
    while waiting:
        if (each := waiting.pop()) not in places:
            places.add(each)
            waiting += parsed[each].needs
    return places


def render(parsed: Sequence[Sentence], places: Collection[int], number: int) -> str:
    """The sentences in the passage's order, with … where a line is quoted in part, and `[n]`."""
    order = sorted(places)
    pieces = []
    for place, following in pairwise(order):
        one, other = parsed[place], parsed[following]
        if following == place + 1 and one.section == other.section:
            pieces.append(one.text)
        elif one.line == other.line:
            pieces.append(f"{one.text.rstrip()} … ")
        else:
            listed = (one.is_row and other.is_row) or _ITEM.match(other.text)
            pieces.append(one.text.rstrip() + ("\n" if listed else "\n\n"))
    last = parsed[order[-1]]
    gap = "\n\n" if last.is_row else " "
    return f"{''.join(pieces)}{last.text.rstrip()}{gap}[{number}]".lstrip()
