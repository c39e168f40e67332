import os
import re
from pathlib import Path

import pytest

from labelgap.core.settings import Settings
from tests.postgres import running_postgres

DATA = Path(os.environ.get("LABELGAP_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
CLOSED_PORT = "http://127.0.0.1:9"

# torch's threads spin while they wait for each other, which is many times slower when the cores are busy.
os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_addoption(parser):
    parser.addoption("--record-scores", action="store_true", help="Rewrite tests/scores.json.")


@pytest.fixture(scope="session")
def data():
    """The folder of public corpora and recorded replies. docs/development.md lists them."""
    if not DATA.is_dir():
        pytest.skip(f"needs the public data sets: set LABELGAP_TEST_DATA (looked in {DATA})")
    return DATA


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """Each test has its own home, no proxy, and a closed loopback port for every outside service."""
    for name in [name for name in os.environ if re.match("(?i)LABELGAP_|.*_PROXY$|SSL_CERT_", name)]:
        monkeypatch.delenv(name)
    for name, field in Settings.model_fields.items():
        if name.endswith("_url") and field.default:
            monkeypatch.setenv(f"LABELGAP_{name.upper()}", CLOSED_PORT)
    monkeypatch.setenv("LABELGAP_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LABELGAP_WORKERS", "1")
    monkeypatch.setenv("LABELGAP_RETRY_WAIT_SECONDS", "0")


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, isolated, monkeypatch):
    """Runs a test once on each kind of database, and gives the kind."""
    if request.param == "sqlite":
        yield request.param
        return
    with request.getfixturevalue("postgres").new_database() as url:
        monkeypatch.setenv("LABELGAP_DATABASE_URL", url)
        yield request.param
