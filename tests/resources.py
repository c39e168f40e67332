"""Load the shipped tables and models once for all tests, instead of once for each command."""

from functools import cache
from pathlib import Path

import pytest

from labelgap.core.settings import Settings
from labelgap.run.resources import Resources


def _shareable(settings):
    """The parts of `Resources` that this home's files and these settings leave as they are shipped."""
    if settings.domain:
        return []
    own = {folder.name for folder in settings.home.glob("*") if folder.is_dir()}
    reads_here = settings.workers == 1 and not settings.dask_address
    parts = [] if "effects" in own else ["vocabulary", "normaliser", "judge", "coded_terms"]
    parts += [] if "drugs" in own else ["catalog"]
    return parts + (["readers"] if reads_here and own.isdisjoint({"drugs", "models"}) else [])


@cache
def _shipped():
    # Nothing ever makes this folder, so it is a home with no files of its own.
    return Resources(
        Settings(home=Path(__file__).parent / "no-home", workers=1, domain=None, dask_address=None)
    )


@pytest.fixture(autouse=True)
def shared_resources(isolated, monkeypatch):
    """Import this into a conftest.py. A home's own drug files, effects and models are still loaded."""

    def resources(settings):
        made = Resources(settings)
        for part in _shareable(settings):
            setattr(made, part, getattr(_shipped(), part))
        return made

    monkeypatch.setattr("labelgap.run.workspace.Resources", resources)
