import os
from importlib.util import find_spec

import pytest


@pytest.fixture(scope="session")
def path_finder():
    if not find_spec("en_core_web_sm") and os.environ.get("CI") != "true":
        pytest.skip("needs spaCy's English model: see docs/models.md")
    from labelgap.models.kernel import load_path_finder

    return load_path_finder()


@pytest.fixture(scope="session")
def scikit_learn():
    if not find_spec("sklearn") and os.environ.get("CI") != "true":
        pytest.skip("needs scikit-learn: pip install 'labelgap[parser]'")
