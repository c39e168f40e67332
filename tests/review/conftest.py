import pytest

from app.core.settings import Settings
from app.discovery.toolkit import Toolkit
from app.discovery.workspace import Workspace
from tests.product import serving
from tests.review.staged import Stage


@pytest.fixture(scope="session")
def toolkit(tmp_path_factory):
    return Toolkit(Settings(home=tmp_path_factory.mktemp("empty"), workers=1))


@pytest.fixture
def stage(tmp_path, toolkit, monkeypatch):
    # These homes add no tables of their own, so the shipped ones need loading only once.
    monkeypatch.setattr(Workspace, "toolkit", lambda _: toolkit)
    stage = Stage(tmp_path)
    stage.run()
    return stage


@pytest.fixture
def client(stage):
    with serving() as client:
        yield client
