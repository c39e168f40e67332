"""What labelgap tells its operator: JSON lines from a server, plain lines from a command, no tracebacks."""

import logging
import threading
from collections.abc import Callable, MutableMapping
from typing import Any

# Fields go in `extra`. They hold no text of a document, no query and no key.
LOG = logging.getLogger("labelgap")


def explain(error: BaseException) -> str:
    """Saves an unexpected error's details, and returns a line that names its kind and their file."""
    kind = type(error).__name__
    try:
        # Imported here because the settings are slow to load, and may be the very thing that is broken.
        from app.core.crashes import save_details

        return f"The details of this {kind} are in {save_details(error)}"
    except Exception as obstacle:
        why = obstacle if isinstance(obstacle, OSError | ImportError) else type(obstacle).__name__
        return f"The details of this {kind} could not be saved in LABELGAP_HOME ({why})."


def log_as_lines(write: Callable[[str], None]) -> None:
    """Gives `write` each warning that no other handler takes, and each crash of a thread."""
    logging.lastResort = _Lines(write)
    threading.excepthook = _log_crash


def log_as_json() -> None:
    """One object a line on standard error, for labelgap's events and the HTTP server's warnings."""
    from structlog import processors, stdlib
    from structlog.typing import Processor

    fields: list[Processor] = [
        processors.TimeStamper(fmt="iso", key="time"),
        stdlib.add_log_level,
        stdlib.ExtraAdder(),
        _explain_exception,
    ]
    handler = logging.StreamHandler()
    handler.setFormatter(stdlib.ProcessorFormatter(processors.JSONRenderer(), foreign_pre_chain=fields))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    LOG.setLevel(logging.INFO)


class _Lines(logging.Handler):
    def __init__(self, write: Callable[[str], None]) -> None:
        super().__init__(logging.WARNING)
        self._write = write

    def emit(self, record: logging.LogRecord) -> None:
        line = record.getMessage()
        if error := record.exc_info and record.exc_info[1]:
            line = " ".join([*line.splitlines()[:1], explain(error)])
        self._write(line)


def _log_crash(crash: threading.ExceptHookArgs) -> None:
    LOG.error("A background task stopped unexpectedly.", exc_info=crash.exc_value)


def _explain_exception(
    _logger: object, _level: str, event: MutableMapping[str, Any]
) -> MutableMapping[str, Any]:
    if (info := event.pop("exc_info", None)) and info[1]:
        event["exception"] = explain(info[1])
    return event
