"""Erases a post, an author or a site, with all that was derived from it, and blocks its return."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from labelgap.core.document import Document, Kind, site_of
from labelgap.core.errors import BadInput, Busy
from labelgap.findings.erased import report_without
from labelgap.run.resources import Resources
from labelgap.run.workspace import Workspace
from labelgap.sources.cleaning.authors import hashed_author, is_placeholder
from labelgap.store.blocks import author_digest, site_digest
from labelgap.store.forgetting import Erasure
from labelgap.store.scratch import remove_leftovers

_KEYS_SHOWN = 5


@dataclass(frozen=True, slots=True)
class ForgetResult:
    documents: int
    runs: int
    # False on PostgreSQL, or when another process was reading: the old bytes are still in the log.
    overwritten: bool


def erasure_of_post(workspace: Workspace, key_or_url: str) -> Erasure:
    """What `forget` would erase for one document, given by its key or its URL."""
    store = workspace.store
    documents = list(store.documents.get(store.forgetting.keys_named(key_or_url.strip())).values())
    if not documents:
        raise BadInput(
            f"No stored document has the key or address {key_or_url[:200]!r}. "
            "`labelgap find DRUG --json` gives both for each passage."
        )
    if len({d.row or d.key for d in documents}) > 1 and any(
        document.kind is not Kind.PAGE for document in documents
    ):
        keys = "".join(f"\n  {d.key}  {d.text[:60]!r}" for d in documents[:_KEYS_SHOWN])
        raise BadInput(f"{len(documents)} documents share that address. Give the key of one:{keys}")
    return _erasure(workspace, [document.key for document in documents], ())


def erasure_of_author(workspace: Workspace, name: str, site: str | None) -> Erasure:
    """What `forget` would erase for a writer on `site`, or else on any site and in any file."""
    author = hashed_author(name, workspace.author_secret)
    if not author or is_placeholder(name):
        raise BadInput(f"{name!r} is not the name of one writer. Forget their posts one by one.")
    return _erasure_of_mark(workspace, author_digest(author, None if site is None else _site(site)))


def erasure_of_site(workspace: Workspace, site: str) -> Erasure:
    """What `forget` would erase for a site and its subdomains."""
    return _erasure_of_mark(workspace, site_digest(_site(site)))


def forget(workspace: Workspace, erasure: Erasure) -> ForgetResult:
    """Erases the documents, also from stored runs and from what a killed backup or upload left behind."""
    if busy := remove_leftovers(workspace.settings.home, Path.cwd()):
        raise Busy(
            f"A backup, restore or upload is using {busy[0]}, so nothing was erased. "
            "Try again when it has ended."
        )
    keys = {document.key for document in erasure.documents}
    runs = workspace.store.forgetting.erase(erasure, partial(report_without, keys, erasure.drugs))
    return ForgetResult(len(keys), runs, workspace.store.database.overwrite_deleted())


def unload(workspace: Workspace, keys: Sequence[str], mark: str, uncited: Sequence[str]) -> None:
    """Erases documents that were loaded by mistake, and blocks nothing but `mark`.

    The documents with the keys in `uncited` stay, but are taken out of the stored runs too.
    """
    stored, resources = workspace.store.documents.unmasked([*keys, *uncited]), workspace.resources()
    drugs = {drug for document in stored.values() for drug in _drugs_in(document, resources)}
    going, staying = ([stored[key] for key in own if key in stored] for own in (keys, uncited))
    erasure = Erasure(going, [mark], drugs, block_documents=False, revised=staying)
    workspace.store.forgetting.erase(erasure, partial(report_without, set(stored), drugs))


def _site(given: str) -> str:
    site = site_of(given.strip() if "//" in given else f"//{given.strip()}")
    # A lone "com" would take most of the web with it.
    if " " in site or not ("." in site or site == "localhost"):
        raise BadInput(f"{given[:200]!r} is not a site. Give its host, such as forum.example.org.")
    return site


def _erasure_of_mark(workspace: Workspace, mark: str) -> Erasure:
    return _erasure(workspace, workspace.store.forgetting.keys_by_digest(mark), [mark])


def _erasure(workspace: Workspace, keys: Sequence[str], marks: Collection[str]) -> Erasure:
    """For these documents, and any others that were made of the same imported rows."""
    resources, stored = workspace.resources(), workspace.store.documents
    rows = [document.row for document in stored.unmasked(keys).values() if document.row]
    documents = list(stored.unmasked([*keys, *(d.key for d in stored.of_rows(rows))]).values())
    return Erasure(documents, marks, {drug for d in documents for drug in _drugs_in(d, resources)})


def _drugs_in(document: Document, resources: Resources) -> set[str]:
    named = {name.drug for name in resources.readers.finder.find(document.text)}
    return named | (resources.drug_cells.read(document.product).keys if document.product else set())
