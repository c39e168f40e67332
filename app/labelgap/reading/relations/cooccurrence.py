"""The baseline of Benton et al. 2011: a drug is blamed for every effect within twenty tokens of its name."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from labelgap.core.mention import DrugName, Reading, Role, Text
from labelgap.reading.relations import Meanings
from labelgap.reading.relations.pairs import Span, effect_spans, with_links
from labelgap_dictionaries.folding import TOKEN

REACH = 20


class Cooccurrence:
    def tie(self, text: Text, reading: Reading, meanings: Meanings) -> Reading:
        near = cooccurring(text.text, reading.drugs, effect_spans(reading))
        return with_links(text.text, reading, ((span, name.drug, Role.ADVERSE) for name, span in near))


def cooccurring(
    text: str, names: Sequence[DrugName], effects: Sequence[Span]
) -> Iterator[tuple[DrugName, Span]]:
    """Yields each name and effect with at most `REACH` tokens between them. `names` are in text order."""
    tokens = [token.start() for token in TOKEN.finditer(text)]
    firsts = [bisect_left(tokens, name.start) for name in names]
    afters = [bisect_left(tokens, name.end) for name in names]
    for start, end in effects:
        low = bisect_left(afters, bisect_left(tokens, start) - REACH)
        high = bisect_right(firsts, bisect_left(tokens, end) + REACH)
        yield from ((name, (start, end)) for name in names[low:high])
