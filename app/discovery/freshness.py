"""Whether a stored run still answers a request."""

import time

from app.core.digest import digest
from app.discovery.meddra import meddra_stamp
from app.discovery.plan import Plan
from app.discovery.report import Report
from app.discovery.request import RunRequest
from app.discovery.toolkit import Toolkit
from app.discovery.workspace import Workspace
from app.labels.shelf import Shelf
from app.store.documents import IMPORTED
from app.store.runs import Run

# A run that missed a source or its label serves only those who were waiting for it.
INCOMPLETE_RUN_SECONDS = 60


def background_basis(toolkit: Toolkit, request: RunRequest) -> str:
    """Counts compare only when the same models made them, and a back-test must not see later documents."""
    parts = ("reader", "relation", "dictionary", "encoder")
    return digest([toolkit.versions[part] for part in parts], request.before)


def inputs_digest(workspace: Workspace, plan: Plan) -> str:
    store = workspace.store
    return digest(
        plan.toolkit.versions,
        store.documents.newest_id(None if plan.request.offline else IMPORTED),
        store.blocks.version(),
        Shelf(store.labels, plan.toolkit.catalog).version(plan.drug),
        store.backgrounds.newest_version(background_basis(plan.toolkit, plan.request)),
        workspace.settings.medlineplus_compare,
        meddra_stamp(workspace.settings.home),
    )


def is_fresh(run: Run, report: Report, workspace: Workspace, plan: Plan) -> bool:
    if not plan.request.offline:
        complete = bool(report.labels) and not report.incomplete
        allowed = workspace.settings.fresh_hours * 3600
        if time.time() - (run.finished or 0) > (
            allowed if complete else min(allowed, INCOMPLETE_RUN_SECONDS)
        ):
            return False
    return run.inputs_digest == inputs_digest(workspace, plan)
