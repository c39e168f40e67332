from hypothesis import given, settings
from hypothesis import strategies as st

from labelgap.findings.claims import CONTEXT_CHARACTERS, passage_around
from labelgap.reading.text.parsed import ParsedText


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["word ", "Long. ", "\n", "x" * 150, "é! ", " "]), min_size=1, max_size=200),
    st.data(),
)
def test_a_passage_holds_its_span_and_stays_short(pieces, draw):
    text = "".join(pieces)
    start = draw.draw(st.integers(0, len(text) - 1))
    end = draw.draw(st.integers(start + 1, len(text)))
    first, last = passage_around(ParsedText(text), start, end)
    assert max(0, start - CONTEXT_CHARACTERS) <= first <= start
    assert end <= last <= min(len(text), end + CONTEXT_CHARACTERS)


def test_a_passage_is_whole_sentences():
    text = "The start is far away from it all. " * 20 + "Then came a rash. " + "More follows here. " * 30
    passage = text[slice(*passage_around(ParsedText(text), text.index("rash"), text.index("rash") + 4))]
    assert passage.startswith("The start")
    assert passage.endswith("here.")
