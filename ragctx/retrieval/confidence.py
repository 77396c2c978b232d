"""How strong the evidence is that the library answers the question."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ragctx.models.defaults import ENGLISH_RERANKER, MULTILINGUAL_RERANKER
from ragctx.retrieval.fusion import Candidate
from ragctx.store.documents import searchable
from ragctx.text import searched_by

# The candidates whose words and vectors are looked at, and those whose documents are counted.
_LEADERS, _FIELD = 5, 10


@dataclass(frozen=True)
class _Calibration:
    """What each sign adds to the log odds. At 0, under a tenth of answerable turns fall short."""

    base: float
    logit: float
    # The best share of the query's weight that one passage has, and the best cosine.
    coverage: float
    cosine: float
    # For each document among the leading candidates. An answer draws them together.
    scatter: float


_WITHOUT_RERANKER = _Calibration(base=-2.3, logit=0, coverage=5, cosine=10, scatter=-0.3)
# Another reranker's logits have a scale of their own, so they are left out.
_CALIBRATIONS = {
    ENGLISH_RERANKER: _Calibration(base=3.5, logit=0.25, coverage=0.5, cosine=2.5, scatter=-0.38),
    MULTILINGUAL_RERANKER: _Calibration(base=4.5, logit=1, coverage=2, cosine=2, scatter=-0.1),
}


def confidence(
    ranked: Sequence[Candidate], weights: Mapping[str, float], reranker: str, logit: float | None
) -> float:
    """From 0 to 1. `logit` is the reranker's verdict on the best passages, if it gave one."""
    if not ranked:
        return 0.0
    calibration = _WITHOUT_RERANKER
    if logit is not None:
        calibration = _CALIBRATIONS.get(reranker, _WITHOUT_RERANKER)
    leaders = ranked[:_LEADERS]
    log_odds = (
        calibration.base
        + calibration.logit * (logit or 0)
        + calibration.coverage * max(_coverage(each, weights) for each in leaders)
        + calibration.cosine * max(each.stages["vector"] for each in leaders)
        + calibration.scatter * len({each.stored.passage.document for each in ranked[:_FIELD]})
    )
    # Never 0 or 1, so that those two thresholds mean never and always.
    return min(max(round(1 / (1 + math.exp(-log_odds)), 3), 0.001), 0.999)


def _coverage(candidate: Candidate, weights: Mapping[str, float]) -> float:
    words = searched_by(searchable(candidate.stored.passage))
    covered = sum(weight for term, weight in weights.items() if term in words)
    return covered / (sum(weights.values()) or 1)
