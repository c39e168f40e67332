"""Save the details of an unexpected error in a private file, so that the user sees only one line."""

import datetime
import platform
import re
import traceback
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path
from tempfile import NamedTemporaryFile

from app.core.digest import digest
from app.core.secrets import without_secrets
from app.core.settings import Settings, load_settings

FOLDER = "errors"
_MESSAGE_CHARACTERS = 300
_QUOTED = re.compile(r"""(?<!\w)b?(['"])(?:\\.|(?!\1).)*\1?""")
_FRAME = re.compile(r'^  File ".+", line \d+, in \S+$', re.MULTILINE)


def save_details(error: BaseException) -> Path:
    """Writes a file in the home, and returns its path. The same fault again replaces it."""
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


def _with_causes(error: BaseException | None, seen: set[int]) -> Iterator[BaseException]:
    if error is None or id(error) in seen:
        return
    seen.add(id(error))
    yield error
    members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for cause in (*members, error.__cause__ if error.__suppress_context__ else error.__context__):
        yield from _with_causes(cause, seen)


def _described(error: BaseException, settings: Settings) -> str:
    """Libraries quote their input, which may be a patient's words. Later lines and quoted phrases go."""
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
