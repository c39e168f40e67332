"""Write the second reader's opinions into a reading."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from labelgap.core.document import Reporter
from labelgap.core.mention import Answer, Mention, Reading, Role
from labelgap.reading.annotated import Annotated
from labelgap.reading.second import Candidate, Case, Opinion
from labelgap.reading.tagger.course import with_course
from labelgap.reading.text.negation import negation_cue

# The role of words that are not blamed on the drug. With any other answer they are unrelated to it.
_ROLES = {
    Answer.ILLNESS: Role.INDICATION,
    Answer.WANTED: Role.INDICATION,
    Answer.DENIED: Role.NEGATED,
    Answer.COMPARATOR: Role.NEGATED,
    Answer.HYPOTHETICAL: Role.HYPOTHETICAL,
}


def revised(annotated: Annotated, case: Case, opinions: Sequence[Opinion | None]) -> Reading:
    """The reading with the answers for the case's drug. What is blamed on other drugs stays as it was."""
    reading = annotated.reading
    by_start = _by_start(reading.mentions)
    for candidate, opinion in zip(case.candidates, opinions, strict=True):
        if opinion is None:
            continue
        first = by_start[candidate.start]
        own = [mention for mention in first if annotated.drug_of(mention) == case.drug]
        others = [mention for mention in first if mention not in own]
        if opinion.blamed:
            others = [mention for mention in others if mention.drug and mention.role is Role.ADVERSE]
        if opinion.blamed or own:
            reporter = first[0].reporter if first else reading.reporter
            withdrawal = opinion.blamed and any(mention.withdrawal for mention in first)
            mention = _mention(case, candidate, opinion, reporter)
            by_start[candidate.start] = [replace(mention, withdrawal=withdrawal), *others]
    mentions = [mention for start in sorted(by_start) for mention in by_start[start]]
    return Reading(reading.reporter, reading.drugs, tuple(with_course(case.text.text, case.names, mentions)))


def merged(first: Reading, by_drug: Mapping[str, Reading]) -> Iterator[Mention]:
    """Each drug's mentions from its own revision. Words that no drug is blamed for are given once."""
    answered = (
        m for drug, reading in by_drug.items() for m in reading.mentions if m.answer and m.drug == drug
    )
    checked, unchecked = _by_start(answered), _by_start(first.mentions)
    for start in sorted(checked.keys() | unchecked.keys()):
        left = (m for m in unchecked[start] if not checked[start] or (m.drug and m.drug not in by_drug))
        mentions = [*checked[start], *left]
        yield from [mention for mention in mentions if mention.role is Role.ADVERSE] or mentions[:1]


def _mention(case: Case, candidate: Candidate, opinion: Opinion, reporter: Reporter) -> Mention:
    start, end, answer = candidate.start, candidate.end, opinion.answer
    role = Role.ADVERSE if opinion.blamed else _ROLES.get(answer, Role.UNRELATED)
    return Mention(
        start,
        end,
        role,
        case.drug,
        Reporter.HEARSAY if answer is Answer.PASSED_ON else reporter,
        confidence=round(opinion.chance if answer is Answer.HARM else 1 - opinion.chance, 3),
        cue=negation_cue(case.text.text, start, end) if role is Role.NEGATED else None,
        answer=answer,
    )


def _by_start(mentions: Iterable[Mention]) -> dict[int, list[Mention]]:
    found = defaultdict(list)
    for mention in mentions:
        found[mention.start].append(mention)
    return found
