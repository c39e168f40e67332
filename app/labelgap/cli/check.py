"""`labelgap check`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from labelgap.cli.terminal import Json, Offline, print_json, say, warn
from labelgap.core.errors import BadInput
from labelgap.core.label import Quote


def check(
    drug: Annotated[str | None, typer.Argument(help="A brand, generic or combination name.")] = None,
    terms: Annotated[list[str] | None, typer.Argument(help="Events, in clinical or lay words.")] = None,
    batch: Annotated[Path | None, typer.Option(help="A table with `term`, and `drug` or `label`.")] = None,
    label: Annotated[Path | None, typer.Option(help="Use this label file, without storing it.")] = None,
    offline: Offline = False,
    as_json: Json = False,
) -> None:
    """Say whether events are on a drug's label, and quote it."""
    from labelgap.core.settings import load_settings
    from labelgap.run.checking import Checker, TermToCheck, read_terms

    if bool(batch) == bool(drug) or (drug and not terms):
        raise BadInput("Give a drug and at least one term, or else --batch FILE.")
    questions = (
        read_terms(batch, label) if batch else [TermToCheck(term, drug, label) for term in terms or ()]
    )
    answers = Checker(load_settings(), offline).answers(questions)
    errors = list(dict.fromkeys(answer["error"] for answer in answers if "error" in answer))
    if batch or not errors:
        for answer in answers:
            (print_json if as_json else _print_answer)(answer)
    for note in dict.fromkeys(note for answer in answers for note in answer.get("notes", ())):
        warn(f"Note: {note}")
    if errors:
        raise BadInput("\n".join(errors))


def _print_answer(answer: dict[str, Any]) -> None:
    say(f"{answer['term']}: {answer['status'] or 'not checked'}. {answer['reason']}")
    for field, lead in (("label_match", "Label"), ("label_nearest", "Nearest on the label")):
        if quote := answer.get(field):
            say(f'    {lead}: "{quote["text"]}" ({quote["section"]}; {Quote(**quote).credit})')
