"""Long web pages are read in part, and very long texts give reports of a bounded size."""

import pytest

from labelgap.core.document import Document, Kind
from labelgap.core.mention import Role
from labelgap.core.progress import silent
from labelgap.core.settings import load_settings
from labelgap.reading.text import blocks
from labelgap.reading.text.phrases import Tokens
from labelgap.relevance.focus import worth_reading
from labelgap.run.reading_ahead import ReadingAhead
from labelgap.run.stored_reading import ReadingCache, annotate_stored, stored_vectors, texts_of
from labelgap.run.workspace import Workspace
from labelgap.store.documents import IMPORTED
from tests.processes import until
from tests.product import by_effect, find, import_rows

FILLER = "The committee met on the lawn and talked about the weather for an hour.\n"
FAR = FILLER * 70
PAGE = Document(
    "url:page",
    Kind.PAGE,
    f"Our stories\n{FAR}Zoloft gave me terrible insomnia.\n{FAR}Lipitor made my hair fall out.\n{FAR}",
)


@pytest.fixture
def workspace():
    return Workspace(load_settings())


@pytest.mark.parametrize(
    ("page", "is_read"),
    [
        (f"Notes\n{FAR}It was odd.\nI take Lipitor.\n{FAR}", True),
        (f"Notes\n{FAR}It was a rash.\n{FAR}I take Lipitor.", False),
        # Under its heading, until that of another drug.
        (f"Notes\nLipitor\n{FAR}It was a rash.\n{FAR}", True),
        (f"Notes\nLipitor\n{FAR}It was odd, and caused by it.\n{FAR}", True),
        (f"Notes\nLipitor\n{FAR}It was odd.\n{FAR}", False),
        (f"Notes\nLipitor\nZoloft\n{FAR}It was a rash.\n{FAR}", False),
        # In running text, until another drug is named.
        (f"Notes\n{FILLER[:-1] * 2} I take Lipitor.\n{FILLER * 30}It was a rash.\n{FAR}", True),
        (f"Notes\n{FILLER[:-1] * 2} I take Lipitor, or Zoloft.\n{FILLER * 30}It was a rash.\n{FAR}", False),
        # Anywhere on a page that is about it.
        (f"Notes\n{FAR}It was a rash.\n{FAR}Lipitor, Lipitor and Lipitor.", True),
        (f"Notes\n{FAR}It was odd.\n{FAR}Lipitor, Lipitor and Lipitor.", False),
    ],
    ids=range(10),
)
def test_what_is_read_of_a_long_page(workspace, page, is_read):
    resources = workspace.resources()
    focus = worth_reading(page, "atorvastatin", resources.readers.finder.find(page), resources.vocabulary)
    assert focus and any(start <= page.index("It was") < end for start, end in focus) == is_read


def test_each_drug_gets_its_own_reading_of_a_page_with_offsets_into_the_stored_text(workspace):
    store, resources = workspace.store, workspace.resources()
    store.documents.add([PAGE], IMPORTED)

    def read(drug):
        [text] = annotate_stored([PAGE], store, resources, silent, drug)
        assert [name.drug for name in text.reading.drugs] == ["sertraline", "atorvastatin"]
        harms = (mention for mention in text.reading.mentions if mention.role is Role.ADVERSE)
        return [(harm.drug, PAGE.text[harm.start : harm.end].split()[-1]) for harm in harms]

    hair, sleep = ("atorvastatin", "out"), ("sertraline", "insomnia")
    for _ in ("read", "stored"):
        assert (read("atorvastatin"), read("sertraline")) == ([hair], [sleep])
        assert read(None) == [sleep, hair]


def test_a_page_that_was_read_ahead_is_not_read_again(workspace):
    store, resources, offered = workspace.store, workspace.resources(), []
    ahead = ReadingAhead(store, resources, lambda found: offered.extend(found) or list(found), "sertraline")
    ahead.offer([PAGE])
    until(lambda: offered)
    ahead.stop()
    store.documents.add([PAGE], "searxng")
    ahead.store_readings()
    cache = ReadingCache(store, resources)
    kept = [
        bool(cache.get(texts_of([PAGE], resources, drug))) for drug in ("sertraline", "atorvastatin", None)
    ]
    assert kept == [True, False, False]


def test_stored_vectors_are_exactly_those_of_the_encoder(workspace):
    resources, wordings = workspace.resources(), ["glowing toes", "hair loss", "a whistle in my head"]
    for _ in ("made", "stored"):
        stored = stored_vectors(wordings, workspace.store, resources)
        assert (stored == resources.normaliser.vectors(wordings)).all()


def test_a_text_of_several_blocks_has_the_tokens_that_its_lines_have():
    line = "My doctor's note: hair loss, (mild).\n"
    times = 2 * blocks.BLOCK_CHARACTERS // len(line) + 1
    one, whole = Tokens.of(line), Tokens.of(line * times)
    spans = [(start + n * len(line), end + n * len(line)) for n in range(times) for start, end in one.spans]
    assert (whole.written, whole.folded) == (one.written * times, one.folded * times)
    assert (list(whole.spans), whole.spans[-1], whole.spans[2:4]) == (spans, spans[-1], spans[2:4])


def test_a_report_names_only_the_other_drugs_near_it(tmp_path):
    import_rows(tmp_path, [f"I once took Zoloft.\n{FAR * 2}I take aspirin. Lipitor made my hair fall out."])
    [evidence] = by_effect(find("--offline", "--min-reports", 1))["hair loss"]["evidence"]
    assert evidence["other_drugs"] == ["aspirin"]
