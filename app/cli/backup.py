"""`labelgap backup` and `labelgap restore`."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.terminal import Json, print_json, say


def backup(
    file: Annotated[Path, typer.Argument(help="The zip file to make.")], as_json: Json = False
) -> None:
    """Save the database and the home's files. A server may keep running."""
    from app.core.settings import load_settings
    from app.store.backup import back_up

    _report(f"Saved to {file}", back_up(load_settings(), file), as_json)


def restore(
    file: Annotated[Path, typer.Argument(help="A file that `labelgap backup` made.")], as_json: Json = False
) -> None:
    """Load a backup into an empty database, SQLite or PostgreSQL."""
    from app.core.settings import load_settings
    from app.store import backup

    _report(f"Restored from {file}", backup.restore(load_settings(), file), as_json)


def _report(lead: str, rows: dict[str, int], as_json: bool) -> None:
    if as_json:
        print_json({"rows": rows})
    else:
        counts = (
            f"{table}s: {rows[table]:,}" for table in ("document", "label", "run", "decision", "account")
        )
        say(f"{lead} ({', '.join(counts)}).")
