"""Syncs again whenever the files change."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ingest.report import Report
from ingest.walking import survey
from ragctx.errors import RagctxError
from ragctx.store.folder import data_folder

# How soon a change is seen, against how often the folders are listed.
_POLL_SECONDS = 1
# A share that is slow to list gets this many times as long to rest.
_REST = 10
# After a failure, such as a full disk, trying again at once would only fill the log.
_RETRY_SECONDS = 30

log = logging.getLogger(__name__)


def watched(
    sync: Callable[[], Report], paths: Sequence[str], exclude: Sequence[str], data: Path | None
) -> Iterator[Report]:
    """The first report, and then each that has news. Only the first sync's failure ends it.

    It looks rather than listens, because a network share sends no events. A file has no stamp
    while it is being written, so it is synced when that begins and again when it has settled.
    """
    seen = survey(paths, exclude, data_folder(data))
    last = sync()
    yield last
    pause: float = _POLL_SECONDS
    while True:
        time.sleep(pause)
        started = time.monotonic()
        found = survey(paths, exclude, data_folder(data))
        pause = max(_POLL_SECONDS, _REST * (time.monotonic() - started))
        if found == seen:
            continue
        try:
            report = sync()
        except RagctxError as error:
            log.error("%s", error)
            pause = _RETRY_SECONDS
            continue
        if report.changes or report.problems != last.problems:
            yield report
        seen, last = found, report
