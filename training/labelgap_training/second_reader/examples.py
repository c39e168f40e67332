"""What the second reader learns from: a text, the drug in question, and the answers for its candidates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from torch import Tensor

from labelgap.core.mention import Answer, DrugName, Role
from labelgap.reading.drugs.finder import DrugFinder
from labelgap_training.labelled import LabelledText
from labelgap_training.tagger import examples as tagged

ANSWERS = tuple(Answer)
LETTERS = {
    "A": Answer.HARM,
    "W": Answer.HARM,
    "M": Answer.ANIMAL,
    "C": Answer.COMPARATOR,
    "I": Answer.ILLNESS,
    "B": Answer.WANTED,
    "O": Answer.OTHER_CAUSE,
    "N": Answer.DENIED,
    "Q": Answer.HYPOTHETICAL,
    "P": Answer.PASSED_ON,
    "X": Answer.NOT_AN_EFFECT,
}
# Characters of a page's title, and of the text before a passage, that come along with the passage.
TITLE, LEAD = 100, 350

# The tagger's roles are coarser, so each allows several answers.
_BY_ROLE = {
    Role.INDICATION: {Answer.ILLNESS, Answer.WANTED},
    Role.NEGATED: {Answer.DENIED, Answer.COMPARATOR},
    Role.HYPOTHETICAL: {Answer.HYPOTHETICAL},
    Role.UNRELATED: {Answer.ILLNESS, Answer.OTHER_CAUSE, Answer.NOT_AN_EFFECT},
}
_IMPOSSIBLE = -1e4


class Candidate(NamedTuple):
    start: int
    end: int
    # The right answer is one of these. Empty when it is not known.
    answers: frozenset[Answer] = frozenset()
    # Whether the text says that the drug did this at all, in any species and in anyone's words.
    blamed: bool | None = None


@dataclass(frozen=True, slots=True)
class Example:
    # The collection or corpus that it comes from.
    source: str
    text: str
    drug: str
    # Of every drug, in text order.
    names: tuple[DrugName, ...]
    candidates: tuple[Candidate, ...]
    # The drug that the text is a review of, and what that was taken for.
    about: str | None = None
    condition: str | None = None

    def edited(self, edits: Sequence[tagged.Edit]) -> "Example":
        """With each name and candidate still on its words. One that is deleted whole is dropped."""
        text = self.text
        for start, end, words in sorted(edits, reverse=True):
            text = text[:start] + words + text[end:]

        def moved(place: int) -> int:
            return place + sum(
                min(len(words), place - start) - (place - start)
                if place < end
                else len(words) - (end - start)
                for start, end, words in edits
                if start < place
            )

        names = (replace(name, start=moved(name.start), end=moved(name.end)) for name in self.names)
        candidates = (one._replace(start=moved(one.start), end=moved(one.end)) for one in self.candidates)
        return replace(
            self,
            text=text,
            names=tuple(name for name in names if name.start < name.end),
            candidates=tuple(one for one in candidates if one.start < one.end),
        )


def of_labelled(labelled: LabelledText, finder: DrugFinder, about: str | None) -> Example:
    """`about` is the key of the drug that a review is of."""
    text, (start, end) = labelled.source.text, labelled.passage
    own = [DrugName(*span, labelled.drug) for span in labelled.names]
    others = [n for n in finder.find(text[:end]) if not any(n.start < o.end and o.start < n.end for o in own)]
    candidates = (_candidate(*label) for label in labelled.labels)
    names = tuple(sorted([*own, *others], key=lambda name: name.start))
    example = Example(
        labelled.collection, text, labelled.drug, names, tuple(candidates), about, labelled.source.condition
    )
    title = min(TITLE, len(text.partition("\n")[0]))
    cuts = [(title, start - LEAD, "\n")] if start - LEAD > title else []
    kept = tuple(name for name in names if not any(a < name.end and name.start < b for a, b, _ in cuts))
    return replace(example, names=kept).edited([*cuts, (end, len(text), "")])


def of_tagged(example: tagged.Example) -> Iterator[Example]:
    """One of the tagger's examples, as seen from each drug in it."""
    for drug in filter(None, dict.fromkeys([example.drug, *(name.drug for name in example.names)])):
        candidates = tuple(_seen_from(drug, effect) for effect in example.effects)
        if candidates:
            yield Example(
                example.source, example.text, drug, example.names, candidates, example.drug, example.condition
            )


def answer_loss(scores: Tensor, example: Example) -> Tensor:
    """Summed over the candidates. Telling a harm from all else counts again, since only that is counted."""
    allowed = torch.tensor([[answer in one.answers for answer in ANSWERS] for one in example.candidates])
    logs, allowed = scores.log_softmax(1)[allowed.any(1)], allowed[allowed.any(1)]
    harm, other = allowed[:, :1], allowed[:, 1:].any(1, keepdim=True)
    either = torch.cat([harm, other.expand(-1, len(ANSWERS) - 1)], dim=1)
    exact, coarse = (logs.masked_fill(~mask, _IMPOSSIBLE).logsumexp(1).sum() for mask in (allowed, either))
    return -(exact / 2 + coarse)


def _candidate(start: int, end: int, letter: str) -> Candidate:
    if letter not in LETTERS:
        return Candidate(start, end)
    return Candidate(start, end, frozenset({LETTERS[letter]}), None if letter == "M" else letter in "AWP")


def _seen_from(drug: str, effect: tagged.Labelled) -> Candidate:
    own = effect.drugs is None or drug in effect.drugs
    blamed = own and Role.ADVERSE in effect.roles
    if effect.answer:
        answers = {effect.answer} if own or effect.answer is Answer.ANIMAL else set(ANSWERS[1:])
    elif not own:
        answers = {Answer.OTHER_CAUSE} if effect.roles == {Role.ADVERSE} else set(ANSWERS[1:])
    else:
        answers = {answer for role in effect.roles for answer in _BY_ROLE.get(role, {Answer.HARM})}
    return Candidate(effect.start, effect.end, frozenset(answers), blamed)
