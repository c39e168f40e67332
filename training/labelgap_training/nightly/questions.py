"""What the second reader is asked about texts whose answers are known, and what its network makes of them."""

from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from labelgap.core.digest import code_version, digest
from labelgap.core.mention import Answer
from labelgap.core.progress import Progress
from labelgap.models.second_reader import load_second_reader
from labelgap.models.versions import ModelKind
from labelgap.reading.second import Case
from labelgap.reading.second.cases import case_of
from labelgap.reading.second.network import Matrix, leads
from labelgap.review.decisions import PassageChoice
from labelgap.run.resources import Resources
from labelgap.store.store import Store
from labelgap_training.nightly.judgements import UPHELD, Judged, covers
from labelgap_training.nightly.written import Written
from labelgap_training.relevance.examples import annotate_each

ANSWER_OF: dict[str, Answer] = {
    **dict.fromkeys(UPHELD, Answer.HARM),
    PassageChoice.INDICATION: Answer.ILLNESS,
    PassageChoice.DENIED: Answer.DENIED,
    PassageChoice.OTHER_DRUG: Answer.OTHER_CAUSE,
}


class Questions(NamedTuple):
    case: Case
    # The true answers, each after its candidate's place in the case. None is any answer but a harm.
    answers: list[tuple[int, Answer | None]]


class Rows(NamedTuple):
    """What the last layer is given, with a row for each known answer."""

    states: Matrix
    leads: Matrix
    answers: list[Answer | None]
    # The states of the same texts' other candidates.
    unjudged: Matrix


def written_questions(texts: Sequence[Written], resources: Resources) -> Iterator[Questions]:
    """All that `find` would ask about the texts."""
    for one, annotated in zip(texts, resources.annotate([one.text for one in texts]), strict=True):
        case = case_of(annotated.about(one.drug), one.drug, resources.vocabulary)
        marked = [any(start < c.end and c.start < end for start, end in one.effects) for c in case.candidates]
        if marked:
            yield Questions(case, [(at, Answer.HARM if harm else None) for at, harm in enumerate(marked)])


def judged_questions(
    judged: Sequence[Judged], store: Store, resources: Resources, progress: Progress
) -> Iterator[Questions]:
    """A candidate has an answer for each decision on it."""
    judged = [one for one in judged if one.passages]
    read = annotate_each([one.document for one in judged], store, resources, progress)
    for one, annotated in zip(judged, read, strict=True):
        case = case_of(annotated.about(one.drug), one.drug, resources.vocabulary)
        decided = [(at, d) for at, c in enumerate(case.candidates) for d in one.passages if covers(d, c)]
        if decided:
            yield Questions(case, [(at, ANSWER_OF[decision.choice]) for at, decision in decided])


def harms(questions: Sequence[Questions]) -> list[bool]:
    return [answer is Answer.HARM for one in questions for _, answer in one.answers]


def rows_of(questions: Sequence[Questions], store: Store) -> Rows:
    cases = [one.case for one in questions]
    states, all_leads = stored_states(cases, store), np.concatenate([leads(case) for case in cases])
    firsts = accumulate((len(case.candidates) for case in cases), initial=0)
    known = [first + at for first, one in zip(firsts, questions, strict=False) for at, _ in one.answers]
    answers = [answer for one in questions for _, answer in one.answers]
    return Rows(states[known], all_leads[known], answers, np.delete(states, known, axis=0))


def stored_states(cases: Sequence[Case], store: Store) -> Matrix:
    """A row for each candidate. No refit of the last layer changes them, so they are stored."""
    reader, keys = load_second_reader(), [digest(case) for case in cases]
    by_key = dict(zip(keys, cases, strict=True))
    states = store.cache("states", bytes).get_or_make(
        keys,
        digest(ModelKind.SECOND_READER.shipped_version(), code_version()),
        lambda missing: [b64encode(reader.states(by_key[key]).tobytes()) for key in missing],
    )
    joined = np.frombuffer(b"".join(b64decode(states[key]) for key in keys), np.float32)
    return joined.reshape(-1, len(reader.head.weights))
