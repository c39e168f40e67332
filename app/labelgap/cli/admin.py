"""`labelgap serve`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from labelgap.cli.terminal import Json, Offline, open_workspace, print_json, say, warn

Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Port = 8000,
) -> None:
    """Serve the review pages and the HTTP API."""
    from labelgap.web.server import create_app, run_server

    app = create_app(open_workspace(), host)
    run_server(app, host, port, lambda address: warn(f"The workbench is at {address}"))


def doctor(offline: Offline = False, as_json: Json = False) -> None:
    """Check the settings, the data, the models and the services. Exits with 1 on a failure."""
    from labelgap.admin.doctor import Health, check_everything, shown_settings
    from labelgap.core.settings import load_settings

    settings = load_settings()
    checks = check_everything(settings.model_copy(update={"offline": offline or settings.offline}))
    failed = [check.name for check in checks if check.state is Health.FAILED]
    shown = shown_settings(settings)
    if as_json:
        print_json({"ok": not failed, "checks": [asdict(check) for check in checks], "settings": shown})
    else:
        chosen = [f"LABELGAP_{name.upper()}" for name in sorted(settings.model_fields_set)]
        say("".join(f"{name}={shown[name]}\n" for name in chosen) or "Every setting has its default.\n")
        width = max(len(check.name) for check in checks)
        for check in checks:
            say(f"{check.state:<8} {check.name:<{width}}  {check.detail}")
        say(f"\nFailed: {', '.join(failed)}." if failed else "\nNothing failed.")
    raise typer.Exit(int(bool(failed)))


def backup(
    file: Annotated[Path, typer.Argument(help="The zip file to make.")], as_json: Json = False
) -> None:
    """Save the database and the home's files. A server may keep running."""
    from labelgap.admin.backup import back_up
    from labelgap.core.settings import load_settings

    _report(f"Saved to {file}", back_up(load_settings(), file), as_json)


def restore(
    file: Annotated[Path, typer.Argument(help="A file that `labelgap backup` made.")], as_json: Json = False
) -> None:
    """Load a backup into an empty database, SQLite or PostgreSQL."""
    from labelgap.admin import backup
    from labelgap.core.settings import load_settings

    _report(f"Restored from {file}", backup.restore(load_settings(), file), as_json)


def _report(lead: str, rows: dict[str, int], as_json: bool) -> None:
    if as_json:
        print_json({"rows": rows})
    else:
        counts = (
            f"{table}s: {rows[table]:,}" for table in ("document", "label", "run", "decision", "account")
        )
        say(f"{lead} ({', '.join(counts)}).")
