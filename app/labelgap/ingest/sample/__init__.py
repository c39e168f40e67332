"""A sample about an invented drug, loaded through the same importers as a user's files."""

from importlib.resources import as_file, files
from pathlib import Path

from labelgap.core.errors import LabelgapError
from labelgap.core.settings import Settings
from labelgap.drugs.fda_files import import_drug_files
from labelgap.findings.request import RunRequest
from labelgap.ingest.documents import import_documents
from labelgap.labels.repository import LabelRepository
from labelgap.run.workspace import Workspace
from labelgap.sources.files import BadRow, ImportOptions

REQUEST = RunRequest(drug="Fictivex", offline=True)
INVENTED = "Fictivex, its label and every report here are INVENTED for this demonstration."


def sample_workspace(home: Path) -> Workspace:
    """Fills `home` with the sample's drug, label, reviews and papers, and opens it offline."""
    # Invented reports must never reach the database that the user has set.
    settings = Settings(home=home, offline=True, workers=1, database_url=None, dask_address=None, domain=None)
    workspace = Workspace(settings)
    with as_file(files(__name__)) as folder:
        import_drug_files([folder / "products.txt"], home)
        import_documents(
            workspace, [folder / "reviews.csv", folder / "papers.jsonl"], ImportOptions(), _damaged
        )
        catalog = workspace.resources().catalog
        LabelRepository(workspace.store.labels, catalog).add_for(
            catalog.resolve(REQUEST.drug), folder / "label.xml"
        )
    return workspace


def _damaged(row: BadRow) -> None:
    raise LabelgapError(f"The sample is damaged: {row} Install labelgap again.")
