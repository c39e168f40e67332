"""`labelgap read`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from labelgap.cli.terminal import Json, print_json, say, warn
from labelgap.core.errors import BadInput


def read(
    file: Annotated[Path, typer.Argument(help="A table or JSON Lines with `id`, and `text` or `html`.")],
    as_json: Json = False,
) -> None:
    """Mark the drugs and effects in documents. Nothing is stored."""
    from labelgap.core.settings import load_settings
    from labelgap.run.annotating import annotate_file
    from labelgap.run.resources import Resources

    unread = 0
    for result in annotate_file(file, Resources(load_settings())):
        (print_json if as_json else _print_result)(result)
        if "error" in result:
            warn(result["error"])
            unread += 1
    if unread:
        raise BadInput(f"{unread:,} row(s) could not be read. The others were.")


def _print_result(result: dict[str, Any]) -> None:
    relevance = {True: ", relevant", False: ", not relevant", None: ""}[result["relevant"]]
    say(f"{result['id']} ({result['reporter']}{relevance})")
    for mention in result["mentions"]:
        drug = f" [{mention['drug']}]" if mention["drug"] else ""
        say(f'    {mention["role"]:<13}{mention["effect"]}{drug}: "{mention["text"]}"')
