"""Answers made of the handbook's own sentences."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ragctx.answering.answer import Answer
from ragctx.answering.excerpts import Sentence, parse, render, with_needs
from ragctx.answering.figures import claimed_figures
from ragctx.memory.cues import cue
from ragctx.passage import Passage
from ragctx.retrieval.result import Retrieval
from ragctx.text import clip, letters, searched_by

MAX_BYTES = 700
# More sources than this read as a list of results, not as an answer.
_MOST_PASSAGES = 3
# A passage this far behind the best in retrieval's score is about a third as likely to answer.
_SCORE_STEP = 0.3
# A sentence less promising than this share of the best one is left out, even if there is room.
_LEAST_SHARE = 0.15
# How much likelier, as a logarithm, a sentence is to be the answer for each of these.
_ALL_THE_WORDS = 4.0
_OPENS = 0.5
_GIVES_A_FIGURE = 0.7
# A word of the heading holds for the whole passage, and says little about one sentence.
_HEADING_SHARE = 0.4
# An answer often follows the sentence that has the question's words, and less often precedes it.
_FROM_BEFORE, _FROM_AFTER = 0.6, 0.2
_ALIKE = 0.7
_COST = 0.0

_FOOTNOTE = re.compile(r"\[(\d+)\]")


@dataclass
class _Source:
    number: int
    sentences: list[Sentence]
    chosen: set[int] = field(default_factory=set)

    def quoted(self, more: set[int]) -> str:
        places = self.chosen | more
        return render(self.sentences, places, self.number) if places else ""


def quote(found: Retrieval) -> Answer:
    """The most promising sentences that fit, each with what it needs to be understood."""
    sources, promises = [], []
    for number, passage in enumerate(found.passages[:_MOST_PASSAGES], start=1):
        # A document's own "[2]" would pass for a citation.
        source = _Source(number, parse(_FOOTNOTE.sub(r"［\1］", passage.text)))
        sources.append(source)
        behind = max(0.0, found.passages[0].scores["final"] - passage.scores["final"])
        for place, promise in enumerate(_promises(source.sentences, passage, found)):
            cost = max(60, len(source.sentences[place].text.encode())) ** _COST
            promises.append((promise * math.exp(-behind / _SCORE_STEP) / cost, source, place))
    promises.sort(key=lambda each: -each[0])

    if found.understanding.intent == "procedure":
        _take_steps(sources, promises[0][2] if promises and promises[0][1] is sources[0] else None)
    for promise, source, place in promises:
        if promise >= _LEAST_SHARE * promises[0][0] and not _repeats(sources, source, place):
            _take(sources, source, _unit(source.sentences, place))
    cited = [source for source in sources if source.chosen]
    if not cited:
        text = clip(found.passages[0].text, MAX_BYTES - len("… [1]".encode()))
        return Answer(f"{text}… [1]", {1: (text,)})
    return Answer(
        "\n\n".join(source.quoted(set()) for source in cited),
        {source.number: tuple(_support(source)) for source in cited},
    )


def _promises(parsed: Sequence[Sentence], passage: Passage, found: Retrieval) -> list[float]:
    """How likely each sentence is to be the answer, if the passage has it."""
    weights, total = found.weights, sum(found.weights.values()) or 1
    wants_figure = cue("quantity").search(found.question.content)
    heading = searched_by(passage.heading)
    shares = {t: w / total * (_HEADING_SHARE if t in heading else 1) for t, w in weights.items()}
    matches = [0.0, *(_share(shares, each.words) for each in parsed), 0.0]
    odds = []
    for place, each in enumerate(parsed):
        before, own, after = matches[place : place + 3]
        match = own + _FROM_BEFORE * before + _FROM_AFTER * after
        match += _share(shares, searched_by(each.section))
        opens = not place or parsed[place - 1].section != each.section
        figure = bool(wants_figure and claimed_figures(each.text))
        odds.append(math.exp(_ALL_THE_WORDS * match + _OPENS * opens + _GIVES_A_FIGURE * figure))
    return [each / sum(odds) for each in odds]


def _share(shares: Mapping[str, float], words: set[str]) -> float:
    return sum(share for term, share in shares.items() if term in words)


def _unit(parsed: Sequence[Sentence], place: int) -> set[int]:
    """A question or a lead-in comes with what follows it."""
    leads = parsed[place].announces and place + 1 < len(parsed)
    return with_needs(parsed, place) | (with_needs(parsed, place + 1) if leads else set())


def _take(sources: Sequence[_Source], source: _Source, places: set[int]) -> bool:
    parts = [each.quoted(places if each is source else set()) for each in sources]
    if fits := len("\n\n".join(filter(None, parts)).encode()) <= MAX_BYTES:
        source.chosen |= places
    return fits


def _take_steps(sources: Sequence[_Source], near: int | None) -> None:
    best = sources[0]
    starts = {each.steps for each in best.sentences if each.steps is not None}
    if starts:
        start = min(starts, key=lambda place: abs(place - (near or 0)))
        for place, each in enumerate(best.sentences):
            if each.steps == start and not _take(sources, best, with_needs(best.sentences, place)):
                break


def _repeats(sources: Sequence[_Source], source: _Source, place: int) -> bool:
    words = source.sentences[place].words
    others = (
        other.sentences[each].words
        for other in sources
        if other is not source
        for each in other.chosen
    )
    return any(len(words & other) > _ALIKE * len(words | other) for other in others)


def _support(source: _Source) -> Iterator[str]:
    for place in sorted(source.chosen):
        if letters(text := source.sentences[place].text):
            yield re.sub(r"［(\d+)］", r"[\1]", text.strip())
