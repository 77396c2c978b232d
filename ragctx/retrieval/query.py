"""What to search for: the question's own words, plus the fading concepts of its topic."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ragctx.memory.state import Exchange, Message
from ragctx.models.protocols import Vectors
from ragctx.text import concepts, terms

# What the topic's last three questions count for, where the question itself counts 1.
_FADING = (0.4, 0.2, 0.1)
# A reply counts for this much of its question, and for no more terms than a long question has.
_REPLY_SHARE = 0.5
_REPLY_TERMS = 12
_SYNONYM_WEIGHT = 0.7
# Words of the topic that are shown, and given to the reranker, beside the question.
_TOPIC_WORDS = 8


@dataclass(frozen=True)
class Query:
    question: str
    synonyms: Sequence[str] = ()
    history: Sequence[Exchange] = ()

    @property
    def own_terms(self) -> dict[str, float]:
        weights = dict.fromkeys(terms(" ".join(self.synonyms)), _SYNONYM_WEIGHT)
        return weights | dict.fromkeys(terms(self.question), 1.0)

    @property
    def terms(self) -> dict[str, float]:
        weights = Counter(self.own_terms)
        for message, weight in self._weighted_history():
            if message.role == "assistant":
                weight *= min(1, _REPLY_TERMS / max(len(message.terms), 1))
            weights.update(dict.fromkeys(message.terms, weight))
        return dict(weights)

    def vector(self, own: Vectors, embedder: str) -> Vectors:
        total = own.copy()
        for message, weight in self._weighted_history():
            if message.vector and message.embedder == embedder:
                total += weight * np.frombuffer(message.vector, np.float32)
        return (total / np.linalg.norm(total)).astype(np.float32)

    @property
    def topic_words(self) -> list[str]:
        own = set(terms(self.question))
        said = (word for e in self.history[:2] for word in concepts(e.question.content))
        return [w for w in dict.fromkeys(said) if not own.issuperset(terms(w))][:_TOPIC_WORDS]

    def __str__(self) -> str:
        words = [*self.topic_words, *concepts(self.question), *self.synonyms]
        return " ".join(dict.fromkeys(words)) or self.question

    def _weighted_history(self) -> list[tuple[Message, float]]:
        weighted = []
        for exchange, weight in zip(self.history, _FADING, strict=False):
            weighted.append((exchange.question, weight))
            if exchange.reply and not exchange.reply.failed:
                weighted.append((exchange.reply, weight * _REPLY_SHARE))
        return weighted
