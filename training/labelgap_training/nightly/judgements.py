"""Reviewers' decisions as examples to learn from, or to be tried on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from labelgap.core.document import Document
from labelgap.core.mention import Answer, Effect, Mention, Role
from labelgap.reading.annotated import Annotated
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.second import Candidate
from labelgap.relevance.judgement import MILD, NONE, SEVERE
from labelgap.review.decisions import PageChoice, PassageChoice, training_decisions
from labelgap.review.evidence import page_of
from labelgap.store.decisions import Decision, Subject
from labelgap.store.store import Store
from labelgap_training.nightly.split import is_frozen
from labelgap_training.relevance.labelling import BARRED

# The passage does blame something on the drug, or it does not. "Duplicate" says neither.
UPHELD = (PassageChoice.RIGHT, PassageChoice.WRONG_EFFECT)
STRUCK = (PassageChoice.OTHER_DRUG, PassageChoice.INDICATION, PassageChoice.DENIED)


@dataclass(frozen=True, slots=True)
class Judged:
    """All that reviewers said of one document and one drug."""

    document: Document
    drug: str
    decisions: tuple[Decision, ...]

    @property
    def frozen(self) -> bool:
        return is_frozen(self.document, self.drug)

    @property
    def passages(self) -> list[Decision]:
        """An effect that a reviewer marked as missed is a passage that is right."""
        return [d for d in self.decisions if d.subject is not Subject.PAGE and d.choice in UPHELD + STRUCK]

    @property
    def missed(self) -> tuple[Decision, ...]:
        """Those of the passages that a reviewer added. Like struck ones, they correct the readers."""
        return tuple(d for d in self.decisions if d.subject is Subject.MISSED)

    def answer(self, annotated: Annotated, vocabulary: Vocabulary) -> str | None:
        """Reviewers don't grade severity, so the effects that the readers found do."""
        claims = list(blamed(annotated, self.drug))
        relevant = self._relevant(claims, vocabulary)
        if not relevant:
            return None if relevant is None else NONE
        return SEVERE if any(effect.serious for _, effect in claims) else MILD

    def _relevant(self, claims: list[tuple[Mention, Effect]], vocabulary: Vocabulary) -> bool | None:
        """A struck passage speaks for the whole document only when no other claim is left in it."""
        for decision in self.decisions:
            if decision.subject is Subject.PAGE:
                return decision.choice == PageChoice.RELEVANT
        if any(decision.choice in UPHELD for decision in self.passages):
            return True
        struck = {decision.effect_id for decision in self.passages}
        left = (
            vocabulary.base(effect).id not in struck and not any(covers(d, mention) for d in self.passages)
            for mention, effect in claims
        )
        return False if struck and not any(left) else None


def usable_lessons(store: Store) -> list[Decision]:
    barred = {key for key, origin, *_ in store.documents.scan() if origin == BARRED}
    return [decision for decision in training_decisions(store) if decision.document not in barred]


def judged_documents(store: Store) -> list[Judged]:
    grouped: dict[tuple[str, str], list[Decision]] = defaultdict(list)
    for decision in usable_lessons(store):
        if decision.document:
            grouped[decision.document, decision.drug].append(decision)
    documents = store.documents.get([key for key, _ in grouped])
    return [
        Judged(documents[key], drug, tuple(decisions))
        for (key, drug), decisions in sorted(grouped.items())
        if key in documents
    ]


def trainable(judged: Sequence[Judged]) -> list[Judged]:
    """A document that is frozen for one drug is not learnt from for another."""
    frozen = {page_of(one.document.key) for one in judged if one.frozen}
    return [one for one in judged if page_of(one.document.key) not in frozen]


def blamed(annotated: Annotated, drug: str) -> Iterator[tuple[Mention, Effect]]:
    """Not what the second reader says was seen in animals, or only passed on."""
    for mention, effect in annotated.effects():
        harm = mention.role is Role.ADVERSE and mention.answer in (None, Answer.HARM)
        if harm and annotated.drug_of(mention) == drug:
            yield mention, effect


def covers(decision: Decision, words: Mention | Candidate) -> bool:
    return (decision.start or 0) < words.end and words.start < (decision.end or 0)
