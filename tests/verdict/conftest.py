import pytest

from labelgap.core.label import Label, Section, SectionKind
from labelgap.labels.choice import ConsultedLabels
from labelgap.labels.verdict.judge import Judge
from labelgap.models.normaliser import load_normaliser
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap_dictionaries.concepts import load_concepts


@pytest.fixture(scope="session")
def vocabulary():
    return Vocabulary(load_concepts())


@pytest.fixture(scope="session")
def judge(vocabulary):
    return Judge(vocabulary, load_normaliser(vocabulary))


@pytest.fixture
def label():
    """Builds a label from texts named by their kind of section. It always lists hiccups."""

    def build(about=None, heading=None, **texts):
        sections = [Section(SectionKind[k.upper()], heading or k.upper(), text) for k, text in texts.items()]
        sections.append(Section(SectionKind.ADVERSE_REACTIONS, "Other reactions", "Hiccups were reported."))
        return Label(**{"title": "Examplin", "version": "3", "sections": tuple(sections)} | (about or {}))

    return build


@pytest.fixture
def verdict(judge, label):
    return lambda term, **texts: judge.check(ConsultedLabels.of([label(**texts)]), [term])[0][1]
