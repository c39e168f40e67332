import pytest

from labelgap.core.settings import load_settings
from labelgap.store.store import Store
from tests.resources import shared_resources  # noqa: F401


@pytest.fixture(autouse=True)
def trusting_loopback(isolated, monkeypatch):
    monkeypatch.setenv("LABELGAP_TRUSTED_HOSTS", "127.0.0.1")


@pytest.fixture
def stored():
    """Gives every stored document, oldest first."""

    def documents():
        store = Store(load_settings())
        keys = [key for key, *_ in store.documents.scan()]
        found = sorted(store.documents.get(keys).values(), key=lambda d: (str(d.date), d.key))
        store.database.close()
        return found

    return documents
