"""`labelgap check` and `labelgap read`, which answer at once and store no run."""

from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from labelgap.cli.terminal import Json, Offline, open_client, print_json, say, warn
from labelgap.core.errors import BadInput

if TYPE_CHECKING:
    from labelgap.run.annotating import ReadText
    from labelgap.run.checking import CheckedTerm, TermToCheck


def check(
    drug: Annotated[str | None, typer.Argument(help="A brand, generic or combination name.")] = None,
    terms: Annotated[list[str] | None, typer.Argument(help="Events, in clinical or lay words.")] = None,
    batch: Annotated[Path | None, typer.Option(help="A table with `term`, and `drug` or `label`.")] = None,
    label: Annotated[Path | None, typer.Option(help="Use this label file, without storing it.")] = None,
    offline: Offline = False,
    as_json: Json = False,
) -> None:
    """Say whether events are on a drug's label, and quote it."""
    from labelgap.run.checking import read_terms

    if bool(batch) == bool(drug) or (drug and not terms):
        raise BadInput("Give a drug and at least one term, or else --batch FILE.")
    checker = open_client().checker(offline=offline)
    rows = read_terms(batch, label) if batch else []
    answers = checker.check_batch(rows) if batch else checker.check(drug, label, terms or ())
    for answer, row in zip_longest(answers, rows):
        if as_json:
            print_json(answer.model_dump(mode="json", exclude=set() if answer.error else {"error"}))
        else:
            _print_answer(answer, _lead(row))
    for note in dict.fromkeys(note for answer in answers for note in answer.notes):
        warn(f"Note: {note}")
    if errors := dict.fromkeys(answer.error for answer in answers if answer.error):
        raise BadInput("\n".join(errors))


def read(
    file: Annotated[Path, typer.Argument(help="A table or JSON Lines with `id`, and `text` or `html`.")],
    fast: Annotated[bool, typer.Option("--fast", help="Use the first reader alone.")] = False,
    as_json: Json = False,
) -> None:
    """Mark the drugs and effects in documents. Nothing is stored."""
    from labelgap.run.annotating import rows_of_file

    client, unread = open_client(), 0
    if not fast and (note := client.workspace.resources().endpoint_note):
        warn(f"Note: {note}")
    for result in client.read(rows_of_file(file), fast=fast):
        if as_json:
            print_json(result.model_dump(mode="json", exclude_unset=True))
        else:
            _print_reading(result)
        if result.error:
            warn(result.error)
            unread += 1
    if unread:
        raise BadInput(f"{unread:,} row(s) could not be read. The others were.")


def _lead(row: "TermToCheck | None") -> str:
    """Names a batch row's drug, or else the label file that stands for it."""
    name = row and (row.drug or (row.label and row.label.name))
    return f"{name}, " if name else ""


def _print_answer(answer: "CheckedTerm", lead: str) -> None:
    say(f"{lead}{answer.term}: {answer.status or 'not checked'}. {answer.reason}")
    for name, quote in (("Label", answer.label_match), ("Nearest on the label", answer.label_nearest)):
        if quote:
            say(f'    {name}: "{quote.with_headers}" ({quote.section}; {quote.credit})')
        if quote and quote.incidence:
            say(f"    Incidence: {quote.incidence.text}.")


def _print_reading(result: "ReadText") -> None:
    relevance = {True: ", relevant", False: ", not relevant", None: ""}[result.relevant]
    say(f"{result.id} ({result.reporter}{relevance})")
    for mention in result.mentions:
        drug = f" [{mention.drug}]" if mention.drug else ""
        why = "counted" if mention.counted else mention.answer not in (None, "harm") and mention.answer
        say(f'    {mention.role:<13}{mention.effect}{drug}: "{mention.text}"' + (f" ({why})" if why else ""))
