"""The cross-encoder's second opinion on the leading candidates."""

from collections.abc import Mapping, Sequence
from statistics import pstdev

from ragctx.retrieval.fusion import Candidate, best_first
from ragctx.retrieval.query import Query
from ragctx.text import clip, searched_by, sentences

# The reranker is the slow stage, and its time grows with both of these. Reading the best window
# of more passages is both quicker and more often right than reading fewer whole.
CANDIDATES = 24
_WINDOW_BYTES = 400
_HEADING_BYTES = 150
# What a standard deviation of the logits is worth in fused score, whatever the model's scale.
# The reranker knows little of the topic, so it only advises.
_WEIGHT = 0.3
# Logits this close together are no opinion, and must not be blown up into one.
_LEAST_SPREAD = 0.3


def question_for(query: Query) -> str:
    context = [] if query.stands_alone else query.topic_words
    return " ".join([query.expanded, *context])


def window(candidate: Candidate, weights: Mapping[str, float]) -> str:
    """The heading, and the run of sentences that has most of the query's weight."""
    passage = candidate.stored.passage
    heading = clip(passage.heading[::-1], _HEADING_BYTES)[::-1]
    if len(passage.text.encode()) <= _WINDOW_BYTES:
        return f"{heading}\n{passage.text}"
    parts = sentences(passage.text)
    sizes = [len(part.encode()) for part in parts]
    matches = [weights.keys() & searched_by(part) for part in parts]
    runs = []
    for start in range(len(parts)):
        end = start + 1
        while end < len(parts) and sum(sizes[start : end + 1]) <= _WINDOW_BYTES:
            end += 1
        weight = sum(weights[term] for term in sorted(set().union(*matches[start:end])))
        runs.append((weight, "".join(parts[start:end])))
        if end == len(parts):
            break
    _, text = max(runs, key=lambda run: run[0])
    return f"{heading}\n{clip(text, _WINDOW_BYTES)}"


def reorder(candidates: Sequence[Candidate], logits: Sequence[float]) -> list[Candidate]:
    """Reorders those that have a logit, which are fewer if time ran out, ahead of the rest."""
    if not logits:
        return list(candidates)
    floor, worth = min(logits), _WEIGHT / max(pstdev(logits), _LEAST_SPREAD)
    scored = [
        candidate.moved("rerank", worth * (logit - floor), shown=logit)
        for candidate, logit in zip(candidates, logits, strict=False)
    ]
    return [*best_first(scored), *candidates[len(scored) :]]
