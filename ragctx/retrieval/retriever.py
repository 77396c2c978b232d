"""The stages of a retrieval, in order, under one deadline."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from ragctx.errors import EmptyLibraryError
from ragctx.memory.cues import subject_of
from ragctx.memory.state import ChatState, Message
from ragctx.memory.topics import recent_topics
from ragctx.memory.understanding import Understanding
from ragctx.models.defaults import embedder_name
from ragctx.models.encoders import TextEmbedder
from ragctx.models.loading import load_embedder
from ragctx.passage import Passage
from ragctx.retrieval.catalogue import Catalogue, catalogue
from ragctx.retrieval.deadline import Deadline, Stage
from ragctx.retrieval.query import Query
from ragctx.settings import Settings
from ragctx.store.folder import Store


@dataclass(frozen=True)
class Retrieval:
    query: str
    understanding: Understanding
    passages: tuple[Passage, ...] = ()
    weights: dict[str, float] = field(default_factory=dict)
    confidence: float | None = None
    degraded: frozenset[Stage] = frozenset()
    ms: float = 0.0

    def inform(self, state: ChatState) -> ChatState:
        return state


class Retriever:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.pool = ThreadPoolExecutor(4)
        self._catalogue: Catalogue | None = None

    def begin(
        self, settings: Settings, collections: Collection[str] | None = None, llm: object = None
    ) -> "Search":
        edition = self.store.library.edition()
        if not self._catalogue or self._catalogue.edition != edition:
            self._catalogue = catalogue(edition, self.store.library.documents())
        embedder = load_embedder(embedder_name(settings, edition.embedder, edition.english))
        return Search(
            self, self._catalogue, embedder, settings, self._catalogue.collections(collections)
        )

    def close(self) -> None:
        self.pool.shutdown(cancel_futures=True)


@dataclass
class Search:
    retriever: Retriever
    catalogue: Catalogue
    embedder: TextEmbedder
    settings: Settings
    collections: list[str]

    def require_documents(self) -> None:
        if not self.collections:
            raise EmptyLibraryError(
                "The library is empty. Add documents with `ragctx ingest FOLDER`."
            )

    def embed_reply(self, message: Message) -> Message:
        vector = self.embedder.embed_passages([message.content[:2000]])[0]
        return message.model_copy(
            update={"vector": vector.tobytes(), "embedder": self.embedder.name}
        )

    def embed(self, message: Message) -> Message:
        self.deadline = Deadline(self.settings.retrieval.deadline_ms)
        vector = self.embedder.embed_queries([subject_of(message.content) or message.content])[0]
        return message.model_copy(
            update={"vector": vector.tobytes(), "embedder": self.embedder.name}
        )

    def run(self, state: ChatState) -> Retrieval:
        e = state.exchanges[-1]
        query = Query(
            subject_of(e.question.content),
            (),
            recent_topics(state.exchanges[:-1]).get(e.understanding.topic, []),
        )
        if e.understanding.move == "aside" or not self.collections:
            return Retrieval("", e.understanding)
        store, edition = self.retriever.store, self.catalogue.edition
        vector = query.vector(
            np.frombuffer(e.question.vector or b"", np.float32), self.embedder.name
        )
        keywords = store.indexes.keywords(edition)
        bm25 = keywords.search(query.terms, self.collections, 50)
        found = store.library.passages(
            {*bm25, *store.indexes.nearest(edition, vector, self.collections, 50)}
        )
        best = max(bm25.values(), default=1)
        scored = [
            s.passage.model_copy(
                update={
                    "scores": {
                        "keyword": bm25.get(s.id, 0),
                        "vector": float(s.vector @ vector),
                        "final": bm25.get(s.id, 0) / best + 2 * float(s.vector @ vector),
                    }
                }
            )
            for s in found
        ]
        scored.sort(key=lambda p: -p.scores["final"])
        weights = {t: r * query.terms[t] for t, r in keywords.rarity(query.terms).items()}
        return Retrieval(
            str(query),
            e.understanding,
            tuple(scored[: self.settings.retrieval.top_k]),
            weights,
            min(1, 1.6 * scored[0].scores["vector"]),
            ms=self.deadline.elapsed_ms,
        )
