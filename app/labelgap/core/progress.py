"""How a run tells what it is doing."""

from collections.abc import Callable

# Called with a step's name, how much of it is done, and its size if that is known.
Progress = Callable[[str, int, int | None], None]
# In place of how much is done.
FAILED = -1


def silent(_step: str, _done: int, _total: int | None) -> None:
    """For callers who don't watch."""
