"""A judged passage as a text for the tagger to learn: as it was read, but for what the reviewer changed."""

from collections.abc import Iterator, Sequence

from labelgap.core.mention import DrugName, Role
from labelgap.findings.claims import passage_around
from labelgap.reading.annotated import Annotated
from labelgap.reading.text.parsed import ParsedText
from labelgap.review.decisions import PassageChoice
from labelgap.store.decisions import Decision
from labelgap_training.nightly.judgements import UPHELD, Judged, covers
from labelgap_training.tagger.examples import ADVERSE, Example, Labelled, Source, relocated

_ROLES = {PassageChoice.INDICATION.value: Role.INDICATION, PassageChoice.DENIED.value: Role.NEGATED}


def taught_passages(judged: Judged, annotated: Annotated) -> Iterator[Example]:
    text, reading = annotated.text, annotated.reading
    for decision in judged.passages:
        first, last = passage_around(ParsedText(text.text), decision.start or 0, decision.end or 0)
        names = [name for name in reading.drugs if first <= name.start and name.end <= last]
        effects = [*_unjudged(judged, annotated), *(_judged(d, names) for d in judged.passages)]
        inside = sorted((e for e in effects if first <= e.start and e.end <= last), key=lambda e: e.start)
        example = Example(
            Source.WRITTEN,
            text.text[first:last],
            frozenset({reading.reporter}),
            tuple(inside),
            tuple(names),
            text.drug,
            text.condition,
        )
        yield _shifted(example, first)


def _unjudged(judged: Judged, annotated: Annotated) -> set[Labelled]:
    mentions = (m for m in annotated.reading.mentions if not any(covers(d, m) for d in judged.passages))
    return {Labelled(mention.start, mention.end, frozenset({mention.role})) for mention in mentions}


def _judged(decision: Decision, names: Sequence[DrugName]) -> Labelled:
    start, end = decision.start or 0, decision.end or 0
    if decision.choice in UPHELD:
        return Labelled(start, end, ADVERSE, frozenset({decision.drug}))
    if decision.choice in _ROLES:
        return Labelled(start, end, frozenset({_ROLES[decision.choice]}))
    # The reviewer doesn't say which other drug it was. If the passage names none, it is just not this one's.
    others = [name for name in names if name.drug != decision.drug]
    if nearest := min(others, key=lambda name: abs(name.start - start), default=None):
        return Labelled(start, end, ADVERSE, frozenset({nearest.drug}))
    return Labelled(start, end, frozenset({Role.UNRELATED}))


def _shifted(example: Example, offset: int) -> Example:
    return relocated(example, lambda place: place - offset)
