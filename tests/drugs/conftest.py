import pytest

from labelgap.drugs.catalog import Catalog, load_catalog
from labelgap.drugs.fda_files import import_drug_files


@pytest.fixture(scope="session")
def starter():
    return Catalog({})


@pytest.fixture(scope="session")
def fda_home(data, tmp_path_factory):
    home = tmp_path_factory.mktemp("fda")
    import_drug_files([data / "reference" / "fda"], home)
    return home


@pytest.fixture(scope="session")
def full(fda_home):
    return load_catalog(fda_home)
