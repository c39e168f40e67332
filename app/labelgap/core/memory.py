"""Make Python's garbage collector run less often, which speeds up start-up and exit."""

import atexit
import gc


def tune_garbage_collector() -> None:
    # Imports, tables and models make many long-lived objects. By default, every 700 trigger a scan.
    gc.set_threshold(50_000)
    # Skips a last scan of them all as the process ends.
    atexit.register(gc.freeze)
