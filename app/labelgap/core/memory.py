"""Keep Python's garbage collector from wasting a process's time."""

import atexit
import gc


def tune_garbage_collector() -> None:
    # Imports, tables and models make many objects that last, and Python would look them over every 700.
    gc.set_threshold(50_000)
    # It would look them all over again as the process ends.
    atexit.register(gc.freeze)
