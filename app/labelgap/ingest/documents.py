"""Imports the user's files of documents into the store."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from labelgap.core.document import Document, Kind
from labelgap.core.errors import BadInput
from labelgap.core.user import local_user
from labelgap.ingest.earlier_rows import RowLinker
from labelgap.ingest.known_rows import update_known_rows
from labelgap.ingest.labels import label_in
from labelgap.ingest.new_names import adopt_name, check_name
from labelgap.ingest.uploads import upload_name
from labelgap.run.selection import admitted, with_thread_drug
from labelgap.run.workspace import Workspace
from labelgap.sources.files import BadRow, ImportOptions, read_documents
from labelgap.sources.files.records import ImportedDocument
from labelgap.sources.forums.profiles import load_profiles
from labelgap.store.documents import IMPORTED

# Each batch is one short transaction, so a run or a server can write in between.
BATCH_CHARACTERS = 2_000_000
UNKNOWN_DRUGS_SHOWN = 20
VALUE_CHARACTERS = 80
_A_LABEL = (
    "It is a drug's label, not a file of reports. "
    "Load it with `labelgap import labels`, or give --kind page to read it as a document."
)


@dataclass
class ImportCounts:
    added: int = 0
    known: int = 0
    bad: int = 0
    # Refused because of `labelgap forget`.
    blocked: int = 0


@dataclass
class ImportResult(ImportCounts):
    # The known rows whose stored fields changed, such as by gaining a date or an abstract.
    updated: int = 0
    # The rows that were kept without their date, which could not be read.
    undated: int = 0
    # Each value of the drug column that was not recognised, with its number of rows, the commonest first.
    unknown_drugs: dict[str, int] = field(default_factory=dict)
    # The papers that came without an abstract.
    title_only: int = 0
    # The name given for the drug, if no table had it until now.
    new_drug: str | None = None

    def notice(self) -> Iterator[str]:
        """The lines of a message about what the user may not expect, such as drugs that are unknown."""
        if self.new_drug:
            yield f"“{self.new_drug}” is in no drug table, so it is now known as a drug of its own."
        if 2 * self.title_only > self.added + self.known:
            yield (
                f"Papers with a title but no abstract: {self.title_only:,}. To add the abstracts, export "
                "them again with those (from PubMed, in the format “PubMed”) and load that file too."
            )
        if not self.unknown_drugs:
            return
        yield "These drug names were not recognised. Their rows count only for other drugs that they name:"
        for value, rows in list(self.unknown_drugs.items())[:UNKNOWN_DRUGS_SHOWN]:
            yield f"  “{value}”: {_rows(rows)}"
        if others := list(self.unknown_drugs.values())[UNKNOWN_DRUGS_SHOWN:]:
            yield f"  and {len(others):,} more: {_rows(sum(others))}"

    def stopped_notice(self) -> str:
        """A message that says how much was stored before the import failed."""
        if not self.added + self.known:
            return "No rows were stored."
        known = f", besides {self.known:,} stored earlier" if self.known else ""
        return (
            f"Already stored before it stopped: {_rows(self.added)}{known}. "
            "Loading the file again adds only the rest."
        )


def store_collected(workspace: Workspace, documents: Sequence[Document], counts: ImportCounts) -> None:
    """Stores documents as the user's own, and adds to `counts` how many were new, known or blocked."""
    allowed = _allowed(workspace, documents, counts)
    _add(workspace, allowed, counts, upload=None)
    workspace.store.uploads.keep([document.key for document in allowed])


def import_documents(
    workspace: Workspace,
    paths: Sequence[Path],
    options: ImportOptions,
    on_bad_row: Callable[[BadRow], None],
    on_batch: Callable[[ImportResult], None] = lambda _: None,
    counts: ImportResult | None = None,
    user: str | None = None,
) -> ImportResult:
    """Stores the documents in these files and folders, a batch at a time, and returns the counts.

    A failure leaves the earlier batches stored. Pass in `counts` to know how much that was.
    `on_bad_row` also hears of rows that are kept without a date. The import is listed as an upload by
    `user`, or else by whoever runs this process.
    """
    counts = counts or ImportResult()
    if options.drug:
        check_name(workspace, options.drug)
    linker = RowLinker(workspace.store.documents, options.collection, workspace.author_secret)
    batch: list[Document] = []
    products: Counter[str | None] = Counter()
    uploads = workspace.store.uploads
    upload = uploads.start(upload_name(paths), user or local_user().name)

    def flush() -> None:
        if batch and options.drug and adopt_name(workspace, options.drug):
            counts.new_drug = options.drug
        counts.title_only += sum(d.kind is Kind.PAPER and d.text == d.title for d in batch)
        linker.link(batch)
        allowed = _allowed(workspace, batch, counts)
        known = update_known_rows(allowed, workspace.store.documents)
        counts.known += len(allowed) - len(known.new)
        counts.updated += known.updated
        uploads.hold(upload, [*(d.key for d in known.new), *known.keys, *known.former], known.former)
        counts.updated += _add(workspace, known.new, counts, upload)
        products.update(document.product for document in allowed)
        uploads.count(upload, counts.added, counts.known, _rows_by_drug(products, workspace))
        batch.clear()
        on_batch(counts)

    size = 0
    try:
        for entry in _entries(workspace, paths, options):
            if isinstance(entry, BadRow):
                counts.bad += 1
                on_bad_row(entry)
                continue
            if problem := date_problem(entry):
                counts.undated += 1
                on_bad_row(problem)
            batch.append(entry)
            size += len(entry.text)
            if size >= BATCH_CHARACTERS:
                flush()
                size = 0
        flush()
    finally:
        # One that changed nothing has nothing to remove, and would keep an earlier upload's documents.
        if not counts.added + counts.updated:
            uploads.remove(upload)
    counts.unknown_drugs = _unknown_drugs(products, workspace)
    return counts


def date_problem(document: Document) -> BadRow | None:
    return document.date_problem if isinstance(document, ImportedDocument) else None


def _entries(
    workspace: Workspace, paths: Sequence[Path], options: ImportOptions
) -> Iterator[Document | BadRow]:
    """Passes over labels. Read as a document, one would be a report of every effect that it lists."""
    labels = [] if options.kind else [path for path in paths if label_in(path, workspace.resources().catalog)]
    for path in labels:
        refusal = BadRow(str(path), None, _A_LABEL)
        if len(paths) == 1:
            raise BadInput(str(refusal))
        yield refusal
    others = [path for path in paths if path not in labels]
    yield from read_documents(
        others, options, workspace.author_secret, load_profiles(workspace.settings.home)
    )


def _allowed(workspace: Workspace, documents: Sequence[Document], counts: ImportCounts) -> list[Document]:
    allowed = admitted(documents, workspace)
    counts.blocked += len(documents) - len(allowed)
    return with_thread_drug(allowed, workspace.resources())


def _add(
    workspace: Workspace, documents: Sequence[Document], counts: ImportCounts, upload: int | None
) -> int:
    """Returns how many stored papers were completed."""
    added = workspace.store.documents.add(documents, IMPORTED)
    counts.added += added
    counts.known += len(documents) - added
    if added == len(documents):
        return 0
    completions = workspace.store.documents.completions(documents)
    if upload is not None:
        workspace.store.uploads.note_former(upload, completions.former)
    workspace.store.documents.revise(completions.changes)
    workspace.store.documents.adopt([document.key for document in documents])
    return len(completions.changes)


def _rows_by_drug(products: Counter[str | None], workspace: Workspace) -> dict[str, int]:
    cells = workspace.resources().drug_cells
    drugs: Counter[str] = Counter()
    for product, rows in products.items():
        drugs.update(dict.fromkeys(cells.read(product).keys if product else (), rows))
    return dict(drugs.most_common())


def _unknown_drugs(products: Counter[str | None], workspace: Workspace) -> dict[str, int]:
    resources = workspace.resources()
    unknown: Counter[str] = Counter()
    for product, rows in products.items():
        for value in resources.drug_cells.read(product).unknown if product else ():
            unknown[value[:VALUE_CHARACTERS]] += rows
    return dict(unknown.most_common())


def _rows(count: int) -> str:
    return f"{count:,} row{'s' * (count != 1)}"
