"""Everything that one label states about effects."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from app.core.label import Label, Quote, SectionKind
from app.labels.context import Cues
from app.labels.passages import Passage, PassageReader
from app.labels.phrasing import Bag, Phrasing, runs
from app.labels.quoting import stretch
from app.labels.standing import OF_SECTION, RANK, Standing
from app.labels.terms import Term, TermFinder, named, shared_terms
from app.reading.encoder import Vectors
from app.reading.normaliser import Normaliser
from app.reading.phrases import PhraseMatcher
from app.reading.vocabulary import Vocabulary

Place = tuple[Passage, Term]

_SECTION_RANK = {kind: rank for rank, kind in enumerate(OF_SECTION)}
_LONGEST_ITEM = 6
# The encoder reads one phrase at a time, so a label gets only so many.
_MOST_ENCODED = 400


@dataclass(frozen=True, slots=True)
class Statement:
    standing: Standing
    # The words that name the effect, and the stretch around them.
    words: str
    quote: Quote


class LabelReader:
    """Holds what reading any label needs."""

    def __init__(self, vocabulary: Vocabulary, normaliser: Normaliser) -> None:
        self.vocabulary = vocabulary
        self.normaliser = normaliser
        self.phrasing = Phrasing()
        self.cues = Cues()
        self._passages = PassageReader(self.phrasing, TermFinder(vocabulary, self.phrasing), self.cues)

    def read(self, label: Label) -> "Statements":
        sections = [section for section in label.sections if section.kind in OF_SECTION]
        sections.sort(key=lambda section: _SECTION_RANK[section.kind])
        return Statements(label, [p for section in sections for p in self._passages.passages(section)], self)


class Statements:
    """Effects are found at once. What each sentence makes of them is worked out when they are asked for."""

    def __init__(self, label: Label, passages: Sequence[Passage], reader: LabelReader) -> None:
        self.label = label
        self._passages = passages
        self._reader = reader
        self._best: dict[str, Statement | None] = {}
        self.places: dict[str, list[Place]] = defaultdict(list)
        for passage in passages:
            for term in passage.context.terms:
                self.places[term.id].append((passage, term))
        for passage, term in self._encoded():
            self.places[term.id].append((passage, term))

    def about(self, concept_id: str) -> Statement | None:
        """The strongest statement about a concept."""
        if concept_id not in self._best:
            self._best[concept_id] = self._strongest(self.places.get(concept_id, ()))
        return self._best[concept_id]

    def with_words(self, wording: str) -> Statement | None:
        """The strongest statement in these very words, in any order, other than inside a longer effect."""
        bag = self._reader.phrasing.bag(wording, details=False)
        holding = [passage for passage, forms in self._forms if bag and bag <= forms]
        places = [(p, term) for p in holding for term in _worded(p, wording, bag) if not _inside(p, term)]
        return self._strongest(places)

    @cached_property
    def treated(self) -> frozenset[str]:
        """The concepts that the label names as what the drug is for."""
        sections = [p for p in self._passages if p.section.kind is SectionKind.INDICATIONS]
        found, treats = set(), False
        for passage in sections:
            # The items of a list are short, and go with the sentence that opens it.
            said = any(cue.value == "treats" for cue in self._reader.cues.words.find(passage.context.tokens))
            treats = said or (treats and (passage.lead is not None or len(passage.members) <= 2))
            found |= {term.id for term in passage.context.terms if treats and _is_aim(passage, term)}
        return frozenset(found)

    @cached_property
    def meanings(self) -> tuple[list[str], Vectors]:
        """The particular effects that the label names, with their vectors."""
        concepts = self._reader.vocabulary.concepts
        ids = [id_ for id_ in self.places if "vague" not in concepts[id_].flags]
        return ids, self._reader.normaliser.vectors([concepts[id_].name for id_ in ids])

    @cached_property
    def _forms(self) -> list[tuple[Passage, set[str]]]:
        return [(p, {word.form for member in p.members for word in member.words}) for p in self._passages]

    def _strongest(self, places: Sequence[Place]) -> Statement | None:
        best: tuple[Standing, Passage, Term] | None = None
        for passage, term in sorted(places, key=_plainest_first):
            standing = self._standing(passage, term)
            if best is None or RANK[standing] < RANK[best[0]]:
                best = standing, passage, term
            if standing is Standing.REACTION:
                break
        if best is None or best[0] is Standing.IGNORED:
            return None
        standing, passage, term = best
        text = stretch(passage.text, term.start, term.end)
        quote = Quote(text, passage.section.title, self.label.title, self.label.version)
        return Statement(standing, " ".join(passage.text[term.start : term.end].split()), quote)

    def _standing(self, passage: Passage, term: Term) -> Standing:
        kind = self._reader.cues.words.get(passage.text[term.start : term.end])
        if kind == "item" and not (passage.is_item(term) and _is_listing(passage)):
            return Standing.IGNORED
        standing = passage.standing(term.start, term.end)
        if standing is Standing.REACTION and kind == "outcome":
            return Standing.OUTCOME
        if term.id in self.treated and not (standing is Standing.REACTION and _is_reported(passage, term)):
            treats = passage.section.kind is SectionKind.INDICATIONS
            return Standing.INDICATION if treats else max(standing, Standing.CONDITION, key=RANK.__getitem__)
        return standing

    def _encoded(self) -> Iterator[Place]:
        """Items in lists of reactions that the dictionary lacks, as the normaliser understands them."""
        items = [place for passage in self._passages for place in _unread_items(passage)][:_MOST_ENCODED]
        wordings = [passage.text[term.start : term.end] for passage, term in items]
        for (passage, term), effects in zip(
            items, self._reader.normaliser.effects(wordings, clinical=True), strict=True
        ):
            yield from ((passage, term._replace(id=effect.id)) for effect in effects if effect.known)


def _plainest_first(place: Place) -> tuple[int, bool]:
    passage, term = place
    return _SECTION_RANK[passage.section.kind], not passage.is_item(term)


def _is_listing(passage: Passage) -> bool:
    """Whether this is a table's row or a list of effects."""
    row = (
        any(c.isdigit() for c in passage.text[-12:]) and len(passage.members) <= 2 and passage.text[-1] != "."
    )
    return row or len(passage.context.terms) > 2


def _is_reported(passage: Passage, term: Term) -> bool:
    """Whether an illness that the drug treats is also plainly given as a reaction to it."""
    words = passage.context.tokens.words
    if passage.section.kind is not SectionKind.ADVERSE_REACTIONS:
        return passage.is_item(term) and len(passage.context.terms) > 3 and "treatment" not in words
    return passage.is_item(term) and _is_listing(passage) and passage.text[term.end : term.end + 1] != ":"


def _is_aim(passage: Passage, term: Term) -> bool:
    tokens = passage.context.tokens
    before = passage.text[: term.start].lower()
    return (
        passage.context.standing(term.start, term.end) is not Standing.DENIED
        and bool(tokens)
        and not ("risk factor" in before or " not " in before)
    )


def _unread_items(passage: Passage) -> Iterator[Place]:
    if passage.section.kind is not SectionKind.ADVERSE_REACTIONS or not _is_listing(passage):
        return
    terms = passage.context.terms
    if len(passage.members) > 2 and 2 * len(terms) < len(passage.members):
        return
    for member in passage.members:
        start, end = member.words[0].start, member.words[-1].end
        if len(member.words) <= _LONGEST_ITEM and not any(t.start < end and start < t.end for t in terms):
            yield passage, Term(start, end, "")


def _worded(passage: Passage, wording: str, bag: Bag) -> Iterator[Term]:
    if len(bag) == 1:
        yield from (
            Term(p.start, p.end, "") for p in PhraseMatcher([(wording, "")]).find(passage.context.tokens)
        )
        return
    bags = {bag: "words"}
    for member in passage.members:
        yield from named(runs(member.words), bags)
    yield from shared_terms(passage.members, passage.context.terms, bags, bag)


def _inside(passage: Passage, term: Term) -> bool:
    length = term.end - term.start
    return any(
        t.start <= term.start and term.end <= t.end and t.end - t.start > length
        for t in passage.context.terms
    )
