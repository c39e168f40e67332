"""`labelgap label`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from labelgap.cli.terminal import Json, open_workspace, print_json, say, warn
from labelgap.core.errors import BadInput

if TYPE_CHECKING:
    from labelgap.labels.repository import LabelRepository
    from labelgap.run.workspace import Workspace
    from labelgap.store.labels import StoredLabel

cli = typer.Typer(help="See and remove the stored labels.", no_args_is_help=True, rich_markup_mode=None)

_FLAGS = {"cut": "cut short", "assumed": "names no drug"}


@cli.command("list")
def list_labels(
    drug: Annotated[str | None, typer.Argument(help="Only the labels of this drug's ingredients.")] = None,
    as_json: Json = False,
) -> None:
    """List the stored labels with their ids, and say which are read."""
    workspace = open_workspace(existing=True)
    keys, catalog = workspace.store.labels.drugs(), workspace.resources().catalog
    # A label may be filed under ingredients that no table knows.
    named = None if drug is None or drug in keys else catalog.resolve(drug)
    if drug is not None:
        keys = [named.key if named else drug]
    repository = _repository(workspace)
    rows = [
        _summary(item) | {"consulted": consulted}
        for key in keys
        for item, consulted in repository.listing(key, named)
    ]
    if as_json:
        print_json(rows)
    else:
        say("\n".join(map(_line, rows)) or f"No label is stored{f' for {drug}' if drug else ''}.")


@cli.command()
def show(
    label: Annotated[str, typer.Argument(help="An id from `label list`, or a drug for its leading label.")],
    as_json: Json = False,
) -> None:
    """Print a stored label, section by section, as labelgap read it."""
    workspace = open_workspace(existing=True)
    repository = _repository(workspace)
    if label.isdecimal():
        item = repository.get(_id(label))
    else:
        drug = workspace.resources().catalog.resolve(label)
        leading = [item for item, consulted in repository.listing(drug.key, drug) if consulted]
        if not leading:
            raise BadInput(f"No label is stored for {drug.name}. Load one with `labelgap import labels`.")
        item = repository.get(leading[0].id)
    if as_json:
        print_json(_summary(item) | {"sections": [asdict(section) for section in item.label.sections]})
        return
    say(_line(_summary(item)))
    for section in item.label.sections:
        say(f"\n{section.title} [{section.kind}]\n{section.text}")


@cli.command()
def remove(
    ids: Annotated[list[str], typer.Argument(help="Ids from `label list`.")], as_json: Json = False
) -> None:
    """Remove stored labels. The next `find` or `check` judges without them."""
    from labelgap.labels.choice import is_fetched

    workspace = open_workspace(existing=True)
    repository = _repository(workspace)
    items = [repository.get(id_) for id_ in dict.fromkeys(map(_id, ids))]
    workspace.store.labels.remove([item.id for item in items])
    rows = [_summary(item) for item in items]
    if as_json:
        print_json({"removed": rows})
    else:
        say("\n".join(f"Removed {_line(row)}" for row in rows))
    for key in dict.fromkeys(item.drug for item in items):
        if workspace.store.runs.latest_on(key):
            warn(f"The stored searches for {key} are out of date. `labelgap find` judges them again.")
    if any(map(is_fetched, items)):
        warn("A later run online may fetch a removed label again.")


def _repository(workspace: "Workspace") -> "LabelRepository":
    from labelgap.labels.repository import LabelRepository

    return LabelRepository(workspace.store.labels, workspace.resources().catalog)


def _id(written: str) -> int:
    # More digits would overflow the database's integers.
    if not written.isdecimal() or len(written) > 9:
        raise BadInput(f"{written[:80]!r} is not a label's id. `labelgap label list` shows them.")
    return int(written)


def _summary(item: "StoredLabel") -> dict[str, Any]:
    facts = ("title", "maker", "version", "date", "set_id", "url", "ingredients", "routes", *_FLAGS)
    stored = {"id": item.id, "drug": item.drug, "origin": item.origin}
    return stored | {fact: getattr(item.label, fact) for fact in facts}


def _line(row: dict[str, Any]) -> str:
    facts = (
        row["title"],
        row["maker"],
        row["version"] and f"version {row['version']}",
        row["date"] or "undated",
    )
    flags = [row["origin"], *(words for flag, words in _FLAGS.items() if row[flag])]
    if "consulted" in row:
        flags.append("read" if row["consulted"] else "not read")
    return f"{row['id']}  {row['drug']}: {', '.join(map(str, filter(None, facts)))} [{'; '.join(flags)}]"
