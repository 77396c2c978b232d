"""From ranked candidates to the passages offered: newest version first, varied, and whole."""

from collections.abc import Mapping, Sequence
from itertools import pairwise, takewhile

from ragctx.passage import HEADING_SEPARATOR, MAX_PASSAGE_BYTES, SECTION_MARK, Passage
from ragctx.retrieval.fusion import Candidate
from ragctx.text import terms

# Passages that share this much of their terms are copies. Two of them may stay, since they often
# differ in the one figure that matters.
_ALIKE = 0.8
_MOST_COPIES = 2
# How far down the ranking, for each passage offered, a neighbour is still worth joining to it.
_REACH = 4


def select(
    ranked: Sequence[Candidate], count: int, successors: Mapping[int | None, int | None]
) -> tuple[Passage, ...]:
    """Candidates that follow each other in a document become one passage, and free a place."""
    runs: list[list[Candidate]] = []
    shown: list[set[str]] = []
    for rank, candidate in enumerate(_newer_first(ranked, successors)):
        run = next((run for run in runs if _extends(run, candidate)), None)
        if run and rank < count * _REACH:
            run.append(candidate)
        elif len(runs) < count:
            words = set(terms(candidate.stored.passage.text))
            if sum(_are_alike(words, other) for other in shown) < _MOST_COPIES:
                runs.append([candidate])
                shown.append(words)
    return tuple(map(_joined, runs))


def _newer_first(
    ranked: Sequence[Candidate], successors: Mapping[int | None, int | None]
) -> list[Candidate]:
    """No passage of a superseded document comes before the best one of its newest version."""
    order = list(ranked)
    for candidate in ranked:
        if newest := successors.get(candidate.stored.passage.document):
            place = order.index(candidate)
            documents = [other.stored.passage.document for other in order]
            if newest in documents[place:] and newest not in documents[:place]:
                order.insert(place, order.pop(documents.index(newest)))
    return order


def _are_alike(one: set[str], other: set[str]) -> bool:
    return len(one & other) > _ALIKE * len(one | other)


def _extends(run: Sequence[Candidate], candidate: Candidate) -> bool:
    ours, theirs = run[0].stored.passage, candidate.stored.passage
    return (
        (ours.document, ours.page) == (theirs.document, theirs.page)
        and any(abs(member.stored.position - candidate.stored.position) == 1 for member in run)
        and len(_joined([*run, candidate]).text.encode()) <= MAX_PASSAGE_BYTES
    )


def _joined(run: Sequence[Candidate]) -> Passage:
    """Where a run spans sections, its heading names them all, and each part starts with its own."""
    parts = [member.stored.passage for member in sorted(run, key=lambda m: m.stored.position)]
    paths = [part.heading.split(HEADING_SEPARATOR) for part in parts]
    heading, blocks = parts[0].heading, [parts[0].text]
    for (before, path), part in zip(pairwise(paths), parts[1:], strict=True):
        if path != before:
            levels = zip(before, path[:-1], strict=False)
            shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], levels))
            heading += HEADING_SEPARATOR if shared == len(before) else " · "
            heading += HEADING_SEPARATOR.join(path[shared:])
            blocks.append(SECTION_MARK + path[-1])
        blocks.append(part.text)
    if len(blocks) > len(parts) and len(paths[0]) > 1:
        blocks.insert(0, SECTION_MARK + paths[0][-1])
    scores = run[0].stages | {"final": run[0].score}
    return parts[0].model_copy(
        update={
            "heading": heading,
            "text": "\n\n".join(blocks),
            "scores": {stage: round(score, 3) for stage, score in scores.items()},
        }
    )
