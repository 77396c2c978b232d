"""A progress bar on stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Work that ends sooner than this shows no bar.
_DELAY_SECONDS = 1
# A log file gets a line this often, where a terminal's bar is redrawn in place.
_LOG_SECONDS = 10


@contextmanager
def progress_bar(label: str, unit: str) -> Iterator[Callable[[int, int], None]]:
    """Gives the function to call with how many are done, of how many."""
    from tqdm import tqdm

    pause = 0.1 if sys.stderr.isatty() else _LOG_SECONDS
    with tqdm(desc=label, unit=f" {unit}", delay=_DELAY_SECONDS, mininterval=pause) as bar:

        def show(done: int, total: int) -> None:
            if total:
                bar.total = total
                bar.update(done - bar.n)

        yield show
