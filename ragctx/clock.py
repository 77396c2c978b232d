"""The time, as everything is stamped with it."""

import datetime


def now() -> datetime.datetime:
    return datetime.datetime.now(datetime.UTC)
