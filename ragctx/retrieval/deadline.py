"""One clock for all the stages of a retrieval."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Literal, TypeVar

Stage = Literal["keyword", "vector", "rerank", "llm"]
T = TypeVar("T")

log = logging.getLogger(__name__)


class Deadline:
    """Starts when it is made. A stage that misses it, or fails, is noted in `degraded`.

    A thread can't be killed, so a late stage is abandoned. One that is still queued never starts,
    which keeps late work from piling up ahead of later turns.
    """

    def __init__(self, milliseconds: float) -> None:
        self.degraded: set[Stage] = set()
        self._seconds = milliseconds / 1000
        self._start = time.perf_counter()

    @property
    def elapsed_ms(self) -> float:
        return (time.perf_counter() - self._start) * 1000

    @property
    def remaining(self) -> float:
        """Seconds left."""
        return max(0.0, self._seconds - self.elapsed_ms / 1000)

    def start(self, pool: ThreadPoolExecutor, work: Callable[[], T]) -> Future[T]:
        def in_time() -> T:
            if not self.remaining:
                raise TimeoutError
            return work()

        return pool.submit(in_time)

    def result(self, stage: Stage, future: Future[T], share: float = 1.0) -> T | None:
        """Waits for at most this share of the time that is left."""
        try:
            return future.result(self.remaining * share)
        except TimeoutError:
            future.cancel()
        except Exception as error:
            log.warning("The %s stage of a search failed: %s", stage, error)
        self.degraded.add(stage)
        return None

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stops the clock for work that isn't retrieval."""
        stopped = time.perf_counter()
        try:
            yield
        finally:
            self._start += time.perf_counter() - stopped
