"""Where each row came from, and no personal detail in what cannot be masked when it is shown.

No text changes. But a key may hold an e-mail address, and a stored run may have taken a patient's name for a
drug or for part of an effect.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

from alembic import op
from sqlalchemy import Column, Connection, String, bindparam, text

from labelgap.core.digest import digest
from labelgap.core.document import Document
from labelgap.core.masking import MASK, masked, private_key

revision = "0006"
down_revision = "0005"

_SELECT = "SELECT id, key, kind, text, title, url, date, product, condition, author FROM document"
_WORD = re.compile(r"[^\W_]+")
# Each table's key, and its column of JSON that names documents or effects.
_REFERRING = {"run": ("id", "report"), "inbox": ("id", "change"), "watch": ("drug", "baseline")}
_NAMING = {"document", "effect_id", "effect", "title", "form", "forms", "also_blamed", "other_drugs"}
_NAMING |= {"product", "products", "by_product"}
# A row that came out the same both times was not stored again, so neighbours may be this far apart.
_STEPS = (1, 2, 3)


def upgrade() -> None:
    for name in ("collection", "row", "person"):
        op.add_column("document", Column(name, String))
    op.create_index("ix_document_row", "document", ["row"])
    op.create_table(
        "renamed", Column("mark", String, primary_key=True), Column("name", String, nullable=False)
    )
    database = op.get_bind()
    hidden: dict[str, set[str]] = {}
    keys: dict[str, str] = {}
    collections: dict[int, str] = {}
    by_text: dict[str, list[int]] = defaultdict(list)
    for number, document in _documents(database, _SELECT):
        key, shown = document.key, masked(document)
        if shown is not document:
            hidden[key] = _words(document) - _words(shown)
        if (private := private_key(key)) != key:
            # Two pages may differ only in the detail.
            keys[key] = private.replace("#", f"#{number}#", 1) if key.startswith("url:") else private
        if key.startswith("row:") and not key.startswith("row:import:"):
            collections[number] = key.split(":")[1]
        if key.startswith(("row:", "hash:", "url:")):
            by_text[digest(document.text)].append(number)
    _set(database, "collection", "id", collections)
    _set(database, "row", "id", _twins(database, [ids for ids in by_text.values() if len(ids) == 2]))
    for key in hidden.keys() | keys.keys():
        database.execute(text("DELETE FROM reading WHERE document = :key"), {"key": key})
    _set(database, "key", "key", keys)
    if hidden or keys:
        names = {old: new for _, report in _stored(database, "run") for old, new in _names(report, hidden)}
        _rename(database, names | keys)


def _documents(database: Connection, query: str, **values: list[int]) -> Iterator[tuple[int, Document]]:
    statement = text(query).bindparams(
        *(bindparam(name, ids, expanding=True) for name, ids in values.items())
    )
    for row in database.execute(statement.execution_options(yield_per=1_000)).mappings():
        yield row["id"], Document(**{name: value for name, value in row.items() if name != "id"})


def _words(document: Document) -> set[str]:
    return set(_WORD.findall(f"{document.text} {document.product}".lower()))


def _set(database: Connection, column: str, by: str, values: Mapping[Any, str]) -> None:
    if values:
        statement = text(f'UPDATE document SET "{column}" = :value WHERE {by} = :which')
        database.execute(statement, [{"which": which, "value": value} for which, value in values.items()])


def _twins(database: Connection, alike: list[list[int]]) -> dict[int, str]:
    """Rows stored again with more columns named. Unlike a stranger's words, their neighbours were too."""
    later = {min(ids): max(ids) for ids in alike}
    twins: dict[int, int] = {}
    for (first, second), step, other in product(later.items(), _STEPS, _STEPS):
        if first + step < second and later.get(first + step) == second + other:
            twins |= {first: second, first + step: second + other}
    rows: dict[int, str] = {}
    for ids in twins.items():
        one, another = (d for _, d in _documents(database, f"{_SELECT} WHERE id IN :ids", ids=list(ids)))
        if one.agrees_with(another) and _known(one) != _known(another):
            rows |= dict.fromkeys(ids, f"twins:{ids[0]}")
    return rows


def _known(d: Document) -> list[bool]:
    return [
        bool(value) for value in (d.date, d.author, d.url, d.product, d.condition, d.key.startswith("row:"))
    ]


def _names(report: dict[str, Any], hidden: dict[str, set[str]]) -> Iterator[tuple[str, str]]:
    """Each name in a report that holds a word of a detail, with what it becomes."""
    lists = (report.get(name, ()) for name in ("findings", "lone_serious", "groups", "set_aside"))
    holders = [holder for holders in lists for holder in holders]
    holders.append({"effect_id": "", "evidence": [*report.get("passages", ()), *report.get("rejected", ())]})
    for holder, evidence in ((h, e) for h in holders for e in h["evidence"] if e["document"] in hidden):
        words = hidden[evidence["document"]]
        names = [
            *evidence.get("other_drugs", ()),
            *evidence.get("also_blamed", ()),
            evidence.get("product", ""),
        ]
        if holder["effect_id"].startswith("words:"):
            names += [holder["effect"], evidence["form"]]
            if _without(words, holder["effect"]) != holder["effect"]:
                yield holder["effect_id"], f"words:{digest(holder['effect_id'])}"
        yield from ((name, plain) for name in names if (plain := _without(words, name)) != name)


def _without(words: set[str], name: str) -> str:
    return _WORD.sub(lambda word: MASK * len(word[0]) if word[0].lower() in words else word[0], name)


def _stored(database: Connection, table: str) -> Iterator[tuple[object, Any]]:
    """Each row's key and JSON, one at a time, since a row can hold a whole report."""
    key, data = _REFERRING[table]
    query = text(f"SELECT {data} FROM {table} WHERE {key} = :which")
    for which in database.scalars(text(f"SELECT {key} FROM {table} WHERE {data} IS NOT NULL")).all():
        yield which, json.loads(database.execute(query, {"which": which}).scalar_one())


def _rename(database: Connection, names: dict[str, str]) -> None:
    """Decisions cannot be changed, so they are read through the table `renamed`."""
    for old, new in names.items():
        database.execute(text("INSERT INTO renamed VALUES (:mark, :new)"), {"mark": digest(old), "new": new})
    for table, (key, data) in _REFERRING.items():
        update = text(f"UPDATE {table} SET {data} = :value WHERE {key} = :which")
        for which, value in _stored(database, table):
            if (changed := _renamed(value, names, naming=False)) != value:
                database.execute(update, {"which": which, "value": json.dumps(changed)})


def _renamed(value: Any, names: dict[str, str], *, naming: bool) -> Any:
    if isinstance(value, dict):
        return {
            names.get(key, key) if naming or key.startswith("words:") else key: _renamed(
                each, names, naming=key in _NAMING
            )
            for key, each in value.items()
        }
    if isinstance(value, list):
        return [_renamed(each, names, naming=naming) for each in value]
    return names.get(value, value) if naming else value
