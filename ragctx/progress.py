"""What long work calls as it goes."""

from collections.abc import Callable

# Told how many are done, of how many. It may raise to cancel the work.
Progress = Callable[[int, int], object]
