"""`labelgap doctor`."""

from dataclasses import asdict

import typer

from app.cli.terminal import Json, Offline, print_json, say


def doctor(offline: Offline = False, as_json: Json = False) -> None:
    """Check the settings, the data, the models and the services. Exits with 1 on a failure."""
    from app.core.settings import load_settings
    from app.review.checkup import State, check_everything, shown_settings

    settings = load_settings()
    checks = check_everything(settings.model_copy(update={"offline": offline or settings.offline}))
    failed = [check.name for check in checks if check.state is State.FAILED]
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
