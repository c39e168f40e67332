import re

import pytest

from labelgap.core.document import Reporter
from labelgap.core.mention import DrugName, Effect, Mention, Reading, Role, Text
from labelgap.core.settings import Settings
from labelgap.reading.annotated import Annotated, wordings
from labelgap.run.resources import Resources

MARK = re.compile(r"\[([^\]]+)\]\((\w+)(?::([^)]+))?\)")


@pytest.fixture(scope="session")
def resources(tmp_path_factory):
    return Resources(Settings(home=tmp_path_factory.mktemp("home"), workers=1))


@pytest.fixture(scope="session")
def marked(resources):
    """Makes a reading from "[Zorva](drug) gave me [hives](adverse:zorva)", so that no tagger has a say."""

    def meaning(wording):
        if wording == "side effects":
            return ()
        concept = resources.vocabulary.matcher.get(wording)
        return (resources.vocabulary.effect(concept.id) if concept else Effect(f"words:{wording}", wording),)

    def make(source, drug=None, condition=None):
        reporter = Reporter.PATIENT if drug else Reporter.HEARSAY
        names, mentions, removed = [], [], 0
        for match in MARK.finditer(source):
            words, kind, owner = match.groups()
            start = match.start() - removed
            removed += len(match[0]) - len(words)
            if kind == "drug":
                names.append(DrugName(start, start + len(words), words.lower()))
            else:
                mentions.append(Mention(start, start + len(words), Role(kind), owner or drug, reporter))
        text = Text(MARK.sub(r"\1", source), drug, condition)
        reading = Reading(reporter, tuple(names), tuple(mentions))
        return Annotated(text, reading, {wording: meaning(wording) for wording in wordings(text, reading)})

    return make
