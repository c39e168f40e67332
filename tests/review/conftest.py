import pytest

from labelgap.core.settings import Settings
from labelgap.run.resources import Resources
from labelgap.run.workspace import Workspace
from tests.product import serving
from tests.review.staged import Stage


@pytest.fixture(scope="session")
def resources(tmp_path_factory):
    return Resources(Settings(home=tmp_path_factory.mktemp("empty"), workers=1))


@pytest.fixture
def stage(tmp_path, resources, monkeypatch):
    # These homes add no tables of their own, so the shipped ones need loading only once.
    monkeypatch.setattr(Workspace, "resources", lambda _: resources)
    stage = Stage(tmp_path)
    stage.run()
    return stage


@pytest.fixture
def client(stage):
    with serving() as client:
        yield client
