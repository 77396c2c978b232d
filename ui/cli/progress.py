"""A progress bar on stderr."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ragctx.progress import Progress

# Work that ends sooner than this shows no bar.
_DELAY_SECONDS = 1
# A log file gets a line this often, where a terminal's bar is redrawn in place.
_LOG_SECONDS = 10


@contextmanager
def progress_bar(label: str, unit: str) -> Iterator[Progress]:
    from tqdm import tqdm

    pause = 0.1 if sys.stderr.isatty() else _LOG_SECONDS
    with tqdm(desc=label, unit=f" {unit}", delay=_DELAY_SECONDS, mininterval=pause) as bar:

        def show(done: int, total: int) -> None:
            if total:
                bar.total = total
                bar.update(done - bar.n)

        yield show
