"""The callback through which a long job reports its progress."""

from collections.abc import Callable

# Called with a step's name, how much of it is done, and its size if that is known.
Progress = Callable[[str, int, int | None], None]
# Passed in place of the amount done, when a step has failed.
FAILED = -1


def silent(_step: str, _done: int, _total: int | None) -> None:
    """A progress callback that does nothing."""
