"""Imports the user's label files, and learns from them the drug names that the tables lack."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from labelgap.core.errors import BadInput
from labelgap.core.files import write_whole
from labelgap.core.label import Label, SectionKind
from labelgap.core.limits import MB
from labelgap.core.user import local_user
from labelgap.drugs.catalog import Catalog
from labelgap.drugs.name_table import Product, label_names_path, with_products
from labelgap.ingest.new_names import adopt_name
from labelgap.ingest.uploads import upload_name
from labelgap.labels.brands import product_called
from labelgap.labels.providers.files import read_each
from labelgap.labels.repository import LabelImport, LabelRepository
from labelgap.run.workspace import Workspace
from labelgap.sources.files.documents import files_in
from labelgap.sources.files.opening import first_bytes, suffix

# By ending, something that a label of that format has near its top. It spares other files a second parse.
_SIGNS = {".xml": b"hl7-org", ".json": b'"set_id"', ".zip": b"PK", ".pdf": b"%PDF"}
_SIGN_BYTES = 1 * MB
_TEXT_ENDINGS = (".html", ".htm", ".xhtml", ".txt", ".text", ".md")
_LONGEST_TEXT_BYTES = 5 * MB
# An article or a drug guide has one or two such headings. Only a label has them all.
_LABEL_PARTS = {SectionKind.INDICATIONS, SectionKind.CONTRAINDICATIONS, SectionKind.ADVERSE_REACTIONS}


def import_labels(
    workspace: Workspace, paths: Sequence[Path], name: str | None, user: str | None = None
) -> LabelImport:
    """Stores the labels in files and folders, as those of the drug called `name` if one is given."""
    if name:
        learn_name(workspace, name, paths)
    drug = workspace.resources().catalog.resolve(name) if name else None
    result = labels_from(workspace, paths, user).add_files(paths, drug)
    _save_products(workspace, result.new_products)
    return result


def labels_from(workspace: Workspace, paths: Sequence[Path], user: str | None = None) -> LabelRepository:
    """A repository that lists what is added to it as these files', loaded by `user` or else the local one."""
    labels = workspace.store.uploads.labels_from(upload_name(paths), user or local_user().name)
    return LabelRepository(labels, workspace.resources().catalog)


def label_in(file: Path, catalog: Catalog) -> Label | None:
    """The first label in a file that was given as documents, if it is clearly a file of labels."""
    if not file.is_file():
        return None
    try:
        ending = suffix(file)
        if ending in _SIGNS:
            likely = _SIGNS[ending] in first_bytes(file, _SIGN_BYTES)
        else:
            likely = ending in _TEXT_ENDINGS and file.stat().st_size < _LONGEST_TEXT_BYTES
        found = next(read_each(file, catalog), None) if likely else None
    except BadInput:
        return None
    if not isinstance(found, Label):
        return None
    kinds = {section.kind for section in found.sections}
    return found if found.set_id or kinds >= _LABEL_PARTS or SectionKind.DRUG_FACTS in kinds else None


def learn_name(workspace: Workspace, name: str, paths: Sequence[Path]) -> None:
    """Makes an unknown name resolve, unless these labels are plainly another drug's.

    It stands for the ingredients of a label that has it in its title, or else for a drug of its own.
    """
    catalog = workspace.resources().catalog
    if catalog.knows(name):
        return
    read = (found for path in paths for file in files_in(path) for found in read_each(file, catalog))
    labels = (found for found in read if isinstance(found, Label))
    told = [(product_called(name, label, catalog), label.ingredients) for label in labels]
    _save_products(workspace, (product for product, _ in told if product))
    if told and not any(ingredients for _, ingredients in told):
        adopt_name(workspace, name)


def _save_products(workspace: Workspace, found: Iterable[Product]) -> None:
    home = workspace.settings.home
    if not workspace.settings.domain and (products := list(found)):
        write_whole(label_names_path(home), with_products(home, products))
