"""How strong the evidence is that the library answers the question."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ragctx.models.defaults import ENGLISH_RERANKER, MULTILINGUAL_RERANKER
from ragctx.retrieval.fusion import Candidate
from ragctx.retrieval.lookup import Hits
from ragctx.retrieval.query import Query
from ragctx.store.documents import searchable
from ragctx.text import searched_by

# The candidates whose words and vectors are looked at, and those whose documents are counted.
_LEADERS, _FIELD = 5, 10
# Below this cosine, a question has little to do with a passage.
_UNRELATED = 0.35


@dataclass(frozen=True)
class _Calibration:
    """What each sign adds to the log odds. At 0, under a tenth of answerable turns fall short."""

    base: float
    logit: float
    # The best share of the query's weight that one passage has, and the best cosine.
    coverage: float
    cosine: float
    # For each document that competes for the top. An answer leaves the others behind.
    rivals: float
    # For a question that meets no passage in words or meaning, and only rides on its topic.
    foreign: float


_WITHOUT_RERANKER = _Calibration(0.9, logit=0, coverage=4, cosine=4, rivals=-0.7, foreign=-6)
# Another reranker's logits have a scale of their own, so they are left out.
_CALIBRATIONS = {
    ENGLISH_RERANKER: _Calibration(5.3, 0.25, coverage=0.5, cosine=1, rivals=-0.85, foreign=-6),
    MULTILINGUAL_RERANKER: _Calibration(4.7, 1, coverage=2, cosine=2, rivals=-0.2, foreign=-3),
}


def confidence(
    query: Query, hits: Hits, ranked: Sequence[Candidate], reranker: str, logit: float | None
) -> float:
    """Between 0 and 1. `logit` is the reranker's verdict on the best passages, if it gave one."""
    if not ranked:
        return 0.0
    weight = _WITHOUT_RERANKER if logit is None else _CALIBRATIONS.get(reranker, _WITHOUT_RERANKER)
    texts = [searched_by(searchable(each.stored.passage)) for each in ranked[:_LEADERS]]
    cosine = max(each.stages["vector"] for each in ranked[:_LEADERS])
    uncovered = 0 if query.leans else 1 - _coverage(hits.weigh(query.own_terms), texts)
    log_odds = (
        weight.base
        + weight.logit * (logit or 0)
        + weight.coverage * _coverage(hits.weigh(query.terms), texts)
        + weight.cosine * cosine
        + weight.rivals * _rivals(ranked[:_FIELD])
        + weight.foreign * (uncovered * max(0.0, 1 - cosine / _UNRELATED)) ** 2
    )
    # Never 1, so that a threshold of 1 always abstains.
    return min(round(1 / (1 + math.exp(-log_odds)), 3), 0.999)


def _coverage(weights: Mapping[str, float], texts: Sequence[set[str]]) -> float:
    if not (total := sum(weights.values())):
        return 1.0
    return max(sum(w for term, w in weights.items() if term in words) for words in texts) / total


def _rivals(field: Sequence[Candidate]) -> float:
    """The documents in the field, each counted by its best score as a share of the leader's."""
    best = {each.stored.passage.document: max(each.score, 0.0) for each in reversed(field)}
    return sum(best.values()) / (max(best.values()) or 1)
