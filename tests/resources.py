"""For tests whose homes have no drug files or dictionaries of their own."""

from functools import cache

import pytest

from labelgap.core.settings import load_settings
from labelgap.run.resources import Resources


@cache
def _loaded():
    return Resources(load_settings())


@pytest.fixture(autouse=True)
def shared_resources(isolated, monkeypatch):
    """Loads the tables and models once, not for every command. Import it into a conftest.py."""
    monkeypatch.setattr("labelgap.run.workspace.Resources", lambda _settings: _loaded())
