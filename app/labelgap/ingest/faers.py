"""Import FAERS's files. Either all of them are added to the stored cases, or none."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from labelgap.core.errors import BadInput
from labelgap.core.progress import Progress, silent
from labelgap.drugs.catalog import Catalog
from labelgap.drugs.reported_names import reported_key
from labelgap.run.faers_counts import stored_background
from labelgap.run.workspace import Workspace
from labelgap.sources.faers.files import ADVICE, Batch, Layout, batches
from labelgap.sources.faers.kernel_terms import NamesSeen, add_terms
from labelgap.sources.faers.quarters import deleted_cases, stage_quarter
from labelgap.sources.faers.rows import TableRead, stage_table, stage_xml
from labelgap.store.faers import CasesDraft, changing_cases

# A table is a selection when one drug or one event is in this share of its cases.
SELECTION_SHARE = 0.9
_COMMONEST_NAMES = 200


@dataclass
class FaersImport:
    """What the home holds after an import, and what was passed over in it."""

    # The cases of the background, and those that came only in selections.
    cases: int = 0
    selected_cases: int = 0
    # The terms of the kernel method.
    drugs: int = 0
    effects: int = 0
    indications: int = 0
    bad_rows: int = 0
    notes: list[str] = field(default_factory=list)


def import_faers(
    workspace: Workspace, paths: Sequence[Path], progress: Progress = silent, day_first: bool | None = None
) -> FaersImport:
    """`day_first` says how to read 01/02/2024 in a table whose other dates don't show it."""
    found, home, resources = batches(paths), workspace.settings.home, workspace.resources()
    store, result, seen = workspace.store, FaersImport(), NamesSeen()
    with changing_cases(home) as draft:
        for done, batch in enumerate(found):
            progress("importing", done, len(found))
            if batch.layout is Layout.DELETED:
                draft.delete(batch.name, deleted_cases(batch.files[0]))
            else:
                _add(batch, draft, resources.catalog, seen, result, day_first)
        progress("counting", 0, None)
        # Counted now, so that the first search need not wait for it.
        result.cases = stored_background(draft, None, store, resources).cases
        result.selected_cases = draft.count(selected=True)
        terms = add_terms(seen, home, resources.catalog, resources.vocabulary, resources.normaliser)
    result.drugs, result.effects = len(terms.drugs), len(terms.effects)
    result.indications = sum(map(len, terms.indications.values()))
    return result


def _add(
    batch: Batch,
    draft: CasesDraft,
    catalog: Catalog,
    seen: NamesSeen,
    result: FaersImport,
    day_first: bool | None,
) -> None:
    file, read = batch.files[0], TableRead()
    if batch.layout is Layout.ASCII:
        read.bad_rows = stage_quarter(batch, draft)
    elif batch.layout is Layout.XML:
        stage_xml(file, draft)
    else:
        read = stage_table(file, draft, day_first)
    result.bad_rows += read.bad_rows
    if read.undated:
        result.notes.append(
            f"{batch.name}: rows kept without a date, which could not be read: {read.undated:,}."
        )
    query = "SELECT count(drug), count(event), count(case_id) FROM staged"
    [(drugs, events, numbered)] = draft.connection.execute(query).fetchall()
    if not (drugs and events):
        raise BadInput(f"{file.path} lacks FAERS's drugs or its events. {ADVICE}")
    # The kernel method drops the drugs that FAERS lacks, so one drug's export must not stand for FAERS.
    if not read.from_dashboard:
        seen.add_staged(draft)
    if not numbered:
        result.notes.append(f"{batch.name} has no `case` column, so it gives no counts or ratios.")
        draft.connection.execute("TRUNCATE staged")
        return
    selected = read.from_dashboard or (batch.layout is Layout.TABLE and _is_selection(draft, catalog))
    if selected:
        result.notes.append(
            f"{batch.name} holds cases that were selected by drug or event, so it gives counts but no "
            "ratios. For those, import the FDA's quarterly files."
        )
    draft.add_staged(batch.name, selected=selected)


def _is_selection(draft: CasesDraft, catalog: Catalog) -> bool:
    def cases(condition: str, values: Sequence[str] = ()) -> int:
        query = f"SELECT count(DISTINCT case_id) FROM staged WHERE {condition}"
        return int(draft.connection.execute(query, values).fetchall()[0][0])

    def commonest(column: str, limit: int) -> list[tuple[str, int]]:
        query = f"""SELECT {column}, count(*) FROM staged WHERE {column} IS NOT NULL
            GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {limit}"""
        return draft.connection.execute(query).fetchall()

    # By ingredient, so that a drug's brands and combinations count together.
    rows: dict[str, dict[str, int]] = defaultdict(dict)
    for name, count in commonest("drug", _COMMONEST_NAMES):
        for ingredient in reported_key(name, catalog).split(" + "):
            rows[ingredient][name] = count
    names = list(max(rows.values(), key=lambda own: sum(own.values()), default=[""]))
    with_drug = cases(f"drug IN ({', '.join('?' * len(names))})", names)
    with_event = cases("event = ?", [commonest("event", 1)[0][0]])
    return max(with_drug, with_event) >= SELECTION_SHARE * cases("true")
