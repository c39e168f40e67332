"""Spacing between calls to one host, shared by every run and thread in the process."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_FORGET_AFTER_SECONDS = 300
_lock = threading.Lock()
# Oldest call first.
_last_call: dict[str, float] = {}


async def wait_turn(host: str, interval: float) -> None:
    """Returns once `interval` seconds have passed since the last caller for `host` was let through."""
    while (wait := _claim(host, interval)) > 0:
        await asyncio.sleep(wait)


@asynccontextmanager
async def turn(host: str, interval: float) -> AsyncIterator[None]:
    """Like `wait_turn`, but the next interval starts when the block ends, as a request may be slow."""
    await wait_turn(host, interval)
    try:
        yield
    finally:
        _claim(host, 0)


def _claim(host: str, interval: float) -> float:
    # Turns are claimed when due, not booked ahead, so a stalled event loop never releases a burst.
    with _lock:
        now = time.monotonic()
        if host in _last_call and (wait := _last_call[host] + interval - now) > 0:
            return wait
        _last_call.pop(host, None)
        _last_call[host] = now
        while _last_call[oldest := next(iter(_last_call))] < now - _FORGET_AFTER_SECONDS:
            del _last_call[oldest]
        return 0
