"""Logging, and crash reports. The server logs JSON and commands log plain lines; tracebacks go to a file."""

import datetime
import logging
import platform
import re
import threading
import traceback
from collections.abc import Callable, Iterator, MutableMapping
from importlib.metadata import distributions
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from labelgap.core.digest import digest
from labelgap.core.secrets import without_secrets
from labelgap.core.settings import Settings, load_settings

# Pass fields in `extra`. Never log a document's text, a query or a key.
LOG = logging.getLogger("labelgap")

FOLDER = "errors"
_MESSAGE_CHARACTERS = 300
_QUOTED = re.compile(r"""(?<!\w)b?(['"])(?:\\.|(?!\1).)*\1?""")
_FRAME = re.compile(r'^  File ".+", line \d+, in \S+$', re.MULTILINE)


def log_as_lines(write: Callable[[str], None]) -> None:
    """Sets up logging for a command: each warning, and each thread's crash, goes to `write` as one line."""
    logging.lastResort = _LineHandler(write)
    threading.excepthook = _log_crash


def log_as_json() -> None:
    """Sets up logging for the server: one JSON object a line, on standard error."""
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


def explain_crash(error: BaseException) -> str:
    """Saves an unexpected error's traceback, and returns a sentence that tells the user where it is."""
    kind = type(error).__name__
    try:
        return f"The details of this {kind} are in {_save_details(error)}"
    except Exception as obstacle:
        why = obstacle if isinstance(obstacle, OSError | ImportError) else type(obstacle).__name__
        return f"The details of this {kind} could not be saved in LABELGAP_HOME ({why})."


def _save_details(error: BaseException) -> Path:
    """Writes a crash report in the home and returns its path. A repeat of the crash overwrites it."""
    settings = load_settings()
    errors = list(_with_causes(error, set()))
    folder = settings.home / FOLDER
    for each in (settings.home, folder):
        each.mkdir(mode=0o700, parents=True, exist_ok=True)
    parts = [
        f"{datetime.datetime.now(datetime.UTC):%Y-%m-%d %H:%M:%S} UTC",
        "\n\nWhich came of:\n".join(_described(each, settings) for each in errors),
        _versions(),
    ]
    # Only its owner can read a temporary file.
    with NamedTemporaryFile(dir=folder, prefix=".", delete=False) as draft:
        draft.write("\n\n".join(parts).encode(errors="backslashreplace"))
    fault = digest([(type(each).__name__, _frames(each)) for each in errors])
    return Path(draft.name).replace(folder / f"{fault[:8]}.txt")


class _LineHandler(logging.Handler):
    def __init__(self, write: Callable[[str], None]) -> None:
        super().__init__(logging.WARNING)
        self._write = write

    def emit(self, record: logging.LogRecord) -> None:
        line = record.getMessage()
        if error := record.exc_info and record.exc_info[1]:
            line = " ".join([*line.splitlines()[:1], explain_crash(error)])
        self._write(line)


def _log_crash(crash: threading.ExceptHookArgs) -> None:
    LOG.error("A background task stopped unexpectedly.", exc_info=crash.exc_value)


def _explain_exception(
    _logger: object, _level: str, event: MutableMapping[str, Any]
) -> MutableMapping[str, Any]:
    if (info := event.pop("exc_info", None)) and info[1]:
        event["exception"] = explain_crash(info[1])
    return event


def _with_causes(error: BaseException | None, seen: set[int]) -> Iterator[BaseException]:
    if error is None or id(error) in seen:
        return
    seen.add(id(error))
    yield error
    members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for cause in (*members, error.__cause__ if error.__suppress_context__ else error.__context__):
        yield from _with_causes(cause, seen)


def _described(error: BaseException, settings: Settings) -> str:
    """An error's frames and the first line of its message, without quotes, which may be a patient's words."""
    said = without_secrets(f"{type(error).__name__}: {error}", settings).partition("\n")[0]
    said = _QUOTED.sub(lambda quoted: "[text]" if " " in quoted[0] else quoted[0], said)
    return _frames(error) + said[:_MESSAGE_CHARACTERS]


def _frames(error: BaseException) -> str:
    # A worker process sends its frames as the message of a cause.
    sent = (f"{frame}\n" for frame in _FRAME.findall(str(error)))
    return "".join([*traceback.format_tb(error.__traceback__), *sent])


def _versions() -> str:
    packages = sorted({f"{each.name}=={each.version}\n" for each in distributions()}, key=str.lower)
    return f"Python {platform.python_version()} on {platform.platform()}\n{''.join(packages)}"
