"""What every command shares: exit codes, JSON output, progress, and outside text made harmless."""

import io
import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from labelgap.core.errors import BadInput, LabelgapError
from labelgap.core.log import explain_crash, log_as_lines
from labelgap.core.memory import tune_garbage_collector
from labelgap.core.progress import FAILED, Progress

if TYPE_CHECKING:
    from rich.console import Console

    from labelgap.api.client import Client
    from labelgap.run.workspace import Workspace

Json = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]
Offline = Annotated[bool, typer.Option("--offline", help="Use only what is stored.")]

# Escape sequences would drive the terminal, and direction marks would reorder what it shows.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def run_command(cli: Callable[[], object]) -> None:
    """Runs a program's commands, so that any failure ends in one line and an exit code."""
    tune_garbage_collector()
    log_as_lines(warn)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # As on standard error, a character that the encoding lacks is written as its escape.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        cli()
    except (LabelgapError, OSError) as error:
        warn(f"Error: {error}")
        sys.exit(2 if isinstance(error, BadInput) else 1)
    except (SystemExit, KeyboardInterrupt):
        raise
    # A panic in a library written in Rust is not an Exception.
    except BaseException as error:
        warn(f"Error: labelgap stopped unexpectedly. {explain_crash(error)}")
        sys.exit(1)


def open_workspace(*, existing: bool = False, **changed: object) -> "Workspace":
    """With `existing`, a mistyped home is refused: a new, empty one would answer that all is well."""
    from labelgap.core.settings import load_settings
    from labelgap.run.workspace import Workspace
    from labelgap.store.database.connection import require_database

    settings = load_settings().model_copy(update=changed)
    if existing:
        require_database(settings)
    workspace = Workspace(settings)
    # A database that cannot be used should stop a command before it does anything else.
    workspace.store.database.check_revision()
    return workspace


def open_client() -> "Client":
    from labelgap.api.client import Client
    from labelgap.core.settings import load_settings
    from labelgap.run.workspace import Workspace

    return Client(Workspace(load_settings()))


def plain(text: object) -> str:
    """The same length as the text, so offsets into it still hold."""
    return _CONTROLS.sub("\ufffd", str(text))


def say(text: object) -> None:
    print(plain(text), flush=True)


def warn(text: object) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    """In ASCII with JSON's own escapes, so that no encoding loses a character."""
    print(json.dumps(value, default=str))


def console() -> "Console":
    from rich.console import Console

    width = None if sys.stdout.isatty() else 110
    return Console(markup=False, emoji=False, highlight=False, width=width)


@contextmanager
def progress_display() -> Iterator[Progress]:
    """On standard error: bars in a terminal, and elsewhere one line as each step begins."""
    if not sys.stderr.isatty():
        yield _step_lines()
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.SpinnerColumn(),
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
    )
    with bars.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as display:
        tasks: dict[str, bars.TaskID] = {}

        def show(step: str, done: int, total: int | None) -> None:
            if step not in tasks:
                tasks[step] = display.add_task(step, total=total)
            words = f"{step} FAILED" if done == FAILED else step
            display.update(tasks[step], description=words, completed=max(done, 0), total=total)

        yield show


def _step_lines() -> Progress:
    begun: set[str] = set()

    def show(step: str, _done: int, _total: int | None) -> None:
        if step not in begun:
            begun.add(step)
            warn(f"{step}...")

    return show
