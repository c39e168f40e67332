"""Pair each effect with the drug names in its sentence, and rebuild a reading from the linked pairs."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from labelgap.core.mention import DrugName, Mention, Reading, Role
from labelgap.reading.text.negation import negation_cue
from labelgap.reading.text.sentences import sentences

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Pair:
    """A drug name and an effect in one sentence. All offsets are into the whole text."""

    sentence: Span
    name: DrugName
    effect: Span


def effect_spans(reading: Reading) -> list[Span]:
    return list(dict.fromkeys((mention.start, mention.end) for mention in reading.mentions))


def sentence_pairs(text: str, names: Iterable[DrugName], effects: Iterable[Span]) -> Iterator[Pair]:
    """Yields each effect with each drug name in its sentence, except a name that overlaps the effect."""
    spans = sentences(text)
    starts = [start for start, _ in spans]
    named = defaultdict(list)
    for name in names:
        named[bisect_right(starts, name.start) - 1].append(name)
    for start, end in effects:
        number = bisect_right(starts, start) - 1
        for name in named[number]:
            if name.end <= start or end <= name.start:
                yield Pair(spans[number], name, (start, end))


def with_links(text: str, reading: Reading, ties: Iterable[tuple[Span, str, Role]]) -> Reading:
    """Returns the reading with a mention for each (span, drug, role). Any other span becomes unrelated."""
    roles: dict[Span, dict[str | None, Role]] = defaultdict(dict)
    for span, drug, role in ties:
        roles[span][drug] = role
    originals = {(mention.start, mention.end): mention for mention in reading.mentions}
    mentions = (
        _relinked(text, mention, drug, role)
        for span, mention in originals.items()
        for drug, role in (roles[span] or {None: Role.UNRELATED}).items()
    )
    return replace(reading, mentions=tuple(mentions))


def _relinked(text: str, mention: Mention, drug: str | None, role: Role) -> Mention:
    if (mention.drug, mention.role) == (drug, role):
        return mention
    # The dose, onset and course that the reader found are those of its own choice of drug and role.
    cue = negation_cue(text, mention.start, mention.end) if role is Role.NEGATED else None
    return Mention(mention.start, mention.end, role, drug, mention.reporter, cue=cue)
