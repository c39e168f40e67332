"""Seeded properties of merging and of the label parsers.

Those of offsets and sentences are in tests/reading, and those of cleaning in tests/files.
"""

import json

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from labelgap.core.document import Document, Kind
from labelgap.core.label import SectionKind
from labelgap.drugs.catalog import Catalog
from labelgap.findings.copies import group_copies
from labelgap.labels.providers.files import read_labels
from tests.label_servers import Sample

CATALOG = Catalog({})
seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))

# Stories share no word, so only their copies and their authors can tie two documents together.
STORIES = [" ".join(f"word{story}x{n}" for n in range(30)) for story in range(5)]
RETELLINGS = (str, str.upper, lambda text: f"{text} Same here.", lambda text: text.replace(" ", ",  "))
REPORTS = st.lists(
    st.tuples(st.sampled_from(STORIES), st.sampled_from(RETELLINGS), st.sampled_from([None, None, "a", "b"])),
    max_size=12,
)
WORDS = st.lists(st.text("abcdeéµ", min_size=1, max_size=12), min_size=1, max_size=60)


def linked(reports, start):
    """Everything that can be reached from a report through a shared story or author."""
    reached = {start}
    for _ in reports:
        stories, authors = {reports[n][0] for n in reached}, {reports[n][2] for n in reached} - {None}
        reached = {n for n, (story, _, author) in enumerate(reports) if story in stories or author in authors}
    return reached


@seeded
@given(REPORTS)
def test_reports_are_merged_exactly_when_a_text_or_an_author_links_them(reports):
    documents = [
        Document(str(n), Kind.REVIEW, retell(story), author=author)
        for n, (story, retell, author) in enumerate(reports)
    ]
    assert group_copies(documents) == [min(linked(reports, n)) for n in range(len(reports))]


@seeded
@given(WORDS, st.sampled_from([" ", ", ", "  ", "\u00a0", " and "]))
def test_no_label_format_loses_or_reorders_a_reaction(tmp_path, words, between):
    text = f"Reported were {between.join(words)}."
    record = {"openfda": {"generic_name": ["atorvastatin"]}, "adverse_reactions": [text]}
    formats = (Sample(reactions=text).xml(), json.dumps(record), f"ADVERSE REACTIONS\n{text}\n")
    for content in formats:
        (tmp_path / "label").write_text(content, encoding="utf-8")
        (label,) = read_labels(tmp_path / "label", CATALOG)
        found = [section.text for section in label.sections if section.kind is SectionKind.ADVERSE_REACTIONS]
        assert " ".join(found).split() == text.split()
