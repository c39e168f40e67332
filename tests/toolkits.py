"""For tests whose homes have no drug files or dictionaries of their own."""

from functools import cache

import pytest

from app.core.settings import load_settings
from app.discovery.toolkit import Toolkit


@cache
def _loaded():
    return Toolkit(load_settings())


@pytest.fixture(autouse=True)
def one_toolkit(isolated, monkeypatch):
    """Loads the tables and models once, not for every command. Import it into a conftest.py."""
    monkeypatch.setattr("app.discovery.workspace.Toolkit", lambda _settings: _loaded())
