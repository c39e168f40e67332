"""One stored label to read, with the places that a search or a quote points to."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from pydantic import BaseModel, Field

from labelgap.core import limits
from labelgap.core.errors import LimitExceeded
from labelgap.core.label import Label, Quote, Section, Status
from labelgap.labels.choice import ConsultedLabels
from labelgap.labels.places import Place, places_of_effects, places_of_words
from labelgap.labels.statements.named_as import EXPLANATIONS, NamedAs
from labelgap.labels.verdict.closeness import Closeness, EffectGraph
from labelgap.review.labels.listing import LabelInfo
from labelgap.run.workspace import Workspace
from labelgap.store.labels import StoredLabel

MOST_HITS = 300
# Characters shown on each side of a hit.
_CONTEXT = 45

_graph = lru_cache(maxsize=1)(EffectGraph)

Match = Literal["words", "same effect", "narrower effect", "close effect", "broader effect"]
_MATCHES: dict[Closeness, Match] = {
    Closeness.SAME: "same effect",
    Closeness.VARIANT: "same effect",
    Closeness.NARROWER: "narrower effect",
    Closeness.BROADER: "broader effect",
}


class Hit(BaseModel):
    section: int = Field(description="Its position among the label's `sections`, from 0.")
    in_text: bool = Field(description="False if `start` and `end` count in the section's title.")
    start: int
    end: int
    words: str
    before: str
    after: str
    match: Match = Field(description="What it is to the term.")
    note: str | None = Field(description="How the label names it here, unless as a reaction.")

    @property
    def place(self) -> Place:
        return Place(self.section, self.in_text, self.start, self.end)

    @property
    def is_exact(self) -> bool:
        return self.match in ("words", "same effect")


class LabelSearch(BaseModel):
    term: str
    effects: list[str] = Field(description="The effects of the dictionary that the term was taken to mean.")
    status: Status | None = Field(description="By this label alone. Null if the term is no known effect.")
    reason: str | None
    label_match: Quote | None
    total: int = Field(description=f"All places. `hits` holds at most {MOST_HITS}.")
    hits: list[Hit] = Field(
        description="The term and its other wordings in reading order, then near effects."
    )


class LabelText(LabelInfo):
    sections: list[Section]
    search: LabelSearch | None = None


def read_label(workspace: Workspace, item: StoredLabel, term: str | None = None) -> LabelText:
    """A label's sections and, with a `term`, each place that has its words or means the same effect."""
    search = _search(workspace, item.label, term.strip()) if term and term.strip() else None
    return LabelText.of(item, sections=item.label.sections, search=search)


def checked_term(term: str) -> str:
    if len(term) > limits.TERM_CHARACTERS:
        raise LimitExceeded(f"A term has at most {limits.TERM_CHARACTERS:,} characters.")
    return term


def _search(workspace: Workspace, label: Label, term: str) -> LabelSearch:
    resources = workspace.resources()
    judge, graph = resources.judge(workspace.store), _graph(resources.vocabulary)
    [(effects, verdict, readable)] = judge.check(ConsultedLabels.of([label]), [checked_term(term)])
    known = [effect for effect in effects if effect.known and readable]
    pairs = (pair for effect in known for pair in graph.near(effect.id).items())
    near = dict(sorted(pairs, key=lambda pair: pair[1], reverse=True))
    found = places_of_effects(judge.statements(label), near, resources.vocabulary) if near else ()
    hits = [
        _hit(label, place, _MATCHES.get(closeness, "close effect"), named_as)
        for place, closeness, named_as in sorted(found, key=lambda each: each.closeness)
    ]
    exact = [hit for hit in hits if hit.is_exact]
    literal = [_hit(label, place, "words", None) for place in places_of_words(label, term)]
    hits = list(_apart([*exact, *literal, *hits[len(exact) :]]))
    hits.sort(key=lambda hit: (not hit.is_exact, hit.place))
    is_effect = bool(known) or (readable and verdict.status is Status.LISTED)
    return LabelSearch(
        term=term,
        effects=[effect.name for effect in known],
        status=verdict.status if is_effect else None,
        reason=verdict.reason if is_effect else None,
        label_match=verdict.match if is_effect else None,
        total=len(hits),
        hits=hits[:MOST_HITS],
    )


def _apart(hits: list[Hit]) -> Iterator[Hit]:
    """Of hits that overlap, the first."""
    taken: set[tuple[int, bool, int]] = set()
    for hit in hits:
        characters = {(hit.section, hit.in_text, at) for at in range(hit.start, hit.end)}
        if taken.isdisjoint(characters):
            taken |= characters
            yield hit


def _hit(label: Label, place: Place, match: Match, named_as: NamedAs | None) -> Hit:
    section = label.sections[place.section]
    text = section.text if place.in_text else section.title
    before = text[max(0, place.start - _CONTEXT) : place.start]
    after = text[place.end : place.end + _CONTEXT]
    if "\n" not in before and place.start > _CONTEXT:
        before = "…" + before.partition(" ")[2]
    if "\n" not in after and place.end + _CONTEXT < len(text):
        after = after.rpartition(" ")[0] + "…"
    return Hit(
        **place._asdict(),
        words=text[place.start : place.end],
        before=before.rpartition("\n")[2].replace("\t", " "),
        after=after.partition("\n")[0].replace("\t", " "),
        match=match,
        note=EXPLANATIONS[named_as].removeprefix("only ") if named_as in EXPLANATIONS else None,
    )
