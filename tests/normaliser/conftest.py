import pytest

from labelgap.models.normaliser import load_normaliser
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap_dictionaries.concepts import load_concepts


@pytest.fixture(scope="session")
def vocabulary():
    return Vocabulary(load_concepts())


@pytest.fixture(scope="session")
def normaliser(vocabulary):
    return load_normaliser(vocabulary)


@pytest.fixture(scope="session")
def ids(normaliser):
    """The ids of a wording's effects, with spaces between."""
    return lambda wording, **options: " ".join(e.id for e in normaliser.effects([wording], **options)[0])
