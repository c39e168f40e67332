"""`labelgap label`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from labelgap.cli.terminal import Json, open_client, open_workspace, print_json, say, warn
from labelgap.core.errors import BadInput

if TYPE_CHECKING:
    from labelgap.review.labels.comparing import EffectChange
    from labelgap.review.labels.listing import LabelInfo
    from labelgap.review.labels.reading import LabelText

cli = typer.Typer(help="Read, compare and remove labels.", no_args_is_help=True, rich_markup_mode=None)

Stored = Annotated[str, typer.Argument(help="An id from `label list`, or a drug for its leading label.")]
Compared = Annotated[str, typer.Argument(help="A file, an id from `label list`, or a drug's leading label.")]


@cli.command("list")
def list_labels(
    drug: Annotated[str | None, typer.Argument(help="Only the labels of this drug's ingredients.")] = None,
    as_json: Json = False,
) -> None:
    """List the stored labels with their ids, and say which are read."""
    from labelgap.review.labels import listing

    labels = listing.list_labels(open_workspace(existing=True), drug)
    if as_json:
        print_json([label.model_dump(mode="json") for label in labels])
    else:
        lines = (_line(label, "read" if label.consulted else "not read") for label in labels)
        say("\n".join(lines) or f"No label is stored{f' for {drug}' if drug else ''}.")


@cli.command()
def show(
    label: Stored,
    search: Annotated[
        str | None, typer.Option(help="Print only where it has these words, or this effect in any wording.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Print a stored label, section by section, as labelgap read it."""
    from labelgap.review.labels.listing import stored_label
    from labelgap.review.labels.reading import read_label

    workspace = open_workspace(existing=True)
    text = read_label(workspace, stored_label(workspace, label), search)
    if as_json:
        return print_json(text.model_dump(mode="json"))
    sections = (f"\n{section.title} [{section.kind}]\n{section.text}" for section in text.sections)
    return say("\n".join([_line(text), *(_hits(text) if text.search else sections)]))


@cli.command()
def diff(
    old: Compared,
    new: Compared,
    minor: Annotated[bool, typer.Option("--all", help="Also print what is newly named in passing.")] = False,
    as_json: Json = False,
) -> None:
    """List the effects that were added, removed or moved to a stronger section between two labels."""
    from labelgap.review.labels.comparing import diff_labels

    found = diff_labels(open_client().workspace, old, new)
    if as_json:
        return print_json(found.model_dump(mode="json"))
    say("\n".join([f"Old: {_line(found.old)}", f"New: {_line(found.new)}", *found.notes]))
    lists = {"Added": found.added, "Moved to a stronger section": found.moved, "Removed": found.removed}
    for title, changes in (
        lists | {"Named in passing, or perhaps reworded": found.minor} if minor else lists
    ).items():
        say(
            "\n".join(
                [f"\n{title}: {len(changes) or 'none'}", *(line for c in changes for line in _change(c))]
            )
        )
    if found.minor and not minor:
        say(f"\n{len(found.minor)} more are newly named in passing, or perhaps reworded. --all prints them.")
    return None


@cli.command()
def history(
    label: Stored,
    effect: Annotated[str | None, typer.Option(help="Find the version in which this was added.")] = None,
    fetch: Annotated[int | None, typer.Option(help="Store this version, to read or compare it.")] = None,
    as_json: Json = False,
) -> None:
    """List a label's versions at DailyMed, or tell when an effect was added."""
    from labelgap.review.labels.history import fetch_version, label_history, traced_label
    from labelgap.review.labels.listing import LabelInfo

    if effect is not None and fetch is not None:
        raise BadInput("Give either --effect or --fetch.")
    workspace = open_workspace()
    item = traced_label(workspace, label)
    if fetch is not None:
        stored = LabelInfo.of(fetch_version(workspace, item, fetch))
        return print_json(stored.model_dump(mode="json")) if as_json else say(_line(stored))
    found = label_history(workspace, item, effect)
    if as_json:
        return print_json(found.model_dump(mode="json"))
    say("\n".join(filter(None, [_line(found.label), found.answer])))
    if quote := found.label_match:
        say(f'    "{quote.with_headers}" ({quote.section})')
    for version in found.versions:
        facts = (version.name, version.id and f"stored as {version.id}", version.status)
        say(f"  {', '.join(map(str, filter(None, facts)))}")
    for note in found.notes:
        say(note)
    return None


@cli.command()
def remove(
    ids: Annotated[list[str], typer.Argument(help="Ids from `label list`.")], as_json: Json = False
) -> None:
    """Remove stored labels, and the stored verdicts that rest on them. The next `find` judges again."""
    from labelgap.labels.choice import is_fetched
    from labelgap.review.labels.listing import LabelInfo, label_id
    from labelgap.review.removal import remove_label

    workspace = open_workspace(existing=True)
    items = [workspace.labels().get(id_) for id_ in dict.fromkeys(map(label_id, ids))]
    for item in items:
        remove_label(workspace, item)
    labels = list(map(LabelInfo.of, items))
    if as_json:
        print_json({"removed": [label.model_dump(mode="json") for label in labels]})
    else:
        say("\n".join(f"Removed {_line(label)}" for label in labels))
    for key in dict.fromkeys(item.drug for item in items):
        if workspace.store.runs.latest_on(key):
            warn(f"The stored searches for {key} are out of date. `labelgap find` judges them again.")
    if any(map(is_fetched, items)):
        warn("A later run online may fetch a removed label again.")


def _line(label: "LabelInfo", *more: str) -> str:
    facts = (label.title, label.maker, label.version and f"version {label.version}", label.date or "undated")
    flags = filter(None, (label.origin, "cut short" * label.cut, "names no drug" * label.assumed, *more))
    lead = f"{label.id}  " * bool(label.id) + f"{label.drug}: " * bool(label.drug)
    return f"{lead}{', '.join(map(str, filter(None, facts)))} [{'; '.join(flags)}]"


def _hits(text: "LabelText") -> Iterator[str]:
    search = text.search
    assert search
    if search.status:
        yield f"{search.term}: {search.status}. {search.reason}"
    for hit in search.hits:
        yield f"\n{text.sections[hit.section].title} [{'; '.join(filter(None, (hit.match, hit.note)))}]"
        yield f"    {hit.before}«{hit.words}»{hit.after}"
    if search.total > len(search.hits):
        yield f"\nThese are the first {len(search.hits)} of {search.total:,} places."
    if not search.hits:
        yield "No place in this label has these words."


def _change(change: "EffectChange") -> Iterator[str]:
    words = change.words if change.words.lower() != change.effect.lower() else None
    marks = "; ".join(filter(None, (words, "serious" * change.serious, change.note, change.incidence)))
    yield f"  {change.effect}{f' ({marks})' if marks else ''}"
    yield f'      "{change.text}" ({change.section})'
    if change.other:
        how = f" ({change.other_words})" + (f", {change.other_note}" if change.other_note else "")
        yield f'      The other label{how}: "{change.other.text}" ({change.other.section})'
    if change.finding:
        yield f"      People had reported this: {change.finding.summary}."
