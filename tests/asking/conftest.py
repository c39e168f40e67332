from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from labelgap.sources.search import europepmc, pubmed
from tests.asking.home import LABELS, PAPERS, fill_home
from tests.faers.cases import CountingOpenFda, some_cases
from tests.pubmed_index import IndexedPubMed
from tests.resources import shared_resources  # noqa: F401
from tests.servers import EuropePmc


@pytest.fixture
def stocked(tmp_path):
    fill_home(tmp_path)


@pytest.fixture
def world(monkeypatch):
    """The online services, on loopback."""
    monkeypatch.setattr(pubmed, "INTERVAL", 0)
    monkeypatch.setattr(europepmc, "INTERVAL", 0)
    monkeypatch.setattr("labelgap.sources.reference.openfda._INTERVAL", 0)
    servers = {
        "pubmed": IndexedPubMed(PAPERS),
        "europepmc": EuropePmc(),
        "openfda": CountingOpenFda(some_cases()),
    }
    servers["openfda"].records = [label.record() for label in LABELS]
    with ExitStack() as stack:
        for name, server in servers.items():
            monkeypatch.setenv(f"LABELGAP_{name.upper()}_URL", stack.enter_context(server).url)
        yield SimpleNamespace(**servers)
