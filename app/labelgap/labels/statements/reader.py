"""Everything that one label states about effects."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from labelgap.core.label import Label, Quote, SectionKind
from labelgap.labels.statements.context import Cues
from labelgap.labels.statements.indications import treated
from labelgap.labels.statements.phrasing import Bag, Member, Phrasing
from labelgap.labels.statements.sentences import LabelSentence, SentenceReader
from labelgap.labels.statements.standing import OF_SECTION, RANK, Standing
from labelgap.labels.statements.terms import Term, TermFinder
from labelgap.reading.effects.encoder import Vectors
from labelgap.reading.effects.normaliser import Normaliser
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.text.phrases import PhraseMatcher

Place = tuple[LabelSentence, Term]

_SECTION_RANK = {kind: rank for rank, kind in enumerate(OF_SECTION)}
_LONGEST_ITEM = 6
# The encoder reads one phrase at a time, so a label gets only so many.
_MOST_ENCODED = 400

# Characters shown on each side, when the sentence is longer than that.
_AROUND = 110


@dataclass(frozen=True, slots=True)
class Statement:
    standing: Standing
    # The words that name the effect, and the stretch around them.
    words: str
    quote: Quote
    # It is an item of a list or a row of a table.
    itemised: bool


class LabelReader:
    """Holds what reading any label needs."""

    def __init__(self, vocabulary: Vocabulary, normaliser: Normaliser, phrasing: Phrasing) -> None:
        self.vocabulary = vocabulary
        self.normaliser = normaliser
        self.phrasing = phrasing
        self.cues = Cues()
        self.finder = TermFinder(vocabulary, phrasing)
        self._passages = SentenceReader(phrasing, self.finder, self.cues)

    def read(self, label: Label) -> "Statements":
        sections = [section for section in label.sections if section.kind in OF_SECTION]
        passages = [passage for section in sections for passage in self._passages.passages(section)]
        found = [(passage, term) for passage in passages for term in passage.terms]
        return Statements(label, passages, [*found, *self._normalised(passages)], self)

    def _normalised(self, passages: Sequence[LabelSentence]) -> Iterator[Place]:
        """The items in lists of reactions that the dictionary lacks, as the normaliser understands them."""
        lists = [p for p in passages if p.section.kind is SectionKind.ADVERSE_REACTIONS and p.is_listing]
        items = [(p, m.span) for p in lists for m in p.members if self._is_unread(p, m)][:_MOST_ENCODED]
        named = self.normaliser.effects([p.text[start:end] for p, (start, end) in items], clinical=True)
        for (passage, span), effects in zip(items, named, strict=True):
            particular = (e.id for e in effects if e.known and not self.vocabulary.has_flag(e.id, "vague"))
            yield from ((passage, Term(*span, id_)) for id_ in particular)

    def _is_unread(self, passage: LabelSentence, member: Member) -> bool:
        start, end = member.span
        text = passage.text[start:end]
        if len(text.split()) > _LONGEST_ITEM or not member.core or passage.is_heading(start, end):
            return False
        # Alone, a word from inside the dictionary's wordings is a fragment: "metabolic", "weight".
        if (
            len(member.core) == 1
            and member.core[0].form in self.finder.forms
            and not self.cues.words.get(text)
        ):
            return False
        met = (term for term in passage.terms if term.start < end and start < term.end)
        return all(self.vocabulary.has_flag(term.id, "vague") and term[:2] != member.span for term in met)


class Statements:
    """Effects are found at once. What a sentence makes of one is worked out when it is asked for."""

    def __init__(
        self, label: Label, passages: list[LabelSentence], places: list[Place], reader: LabelReader
    ) -> None:
        self.label = label
        self._passages = passages
        self._reader = reader
        self._best: dict[str, Statement | None] = {}
        self.places: dict[str, list[Place]] = defaultdict(list)
        for passage, term in places:
            self.places[term.id].append((passage, term))

    def about(self, concept_id: str) -> Statement | None:
        """The strongest statement about a concept."""
        if concept_id not in self._best:
            self._best[concept_id] = self._strongest(self.places.get(concept_id, ()))
        return self._best[concept_id]

    def with_words(self, wording: str) -> Statement | None:
        """The strongest statement in these very words, in any order, other than inside a longer effect."""
        bag = self._reader.phrasing.bag(wording, core=True)
        holding = [passage for passage, forms in self._forms if bag <= forms] if bag else []
        places = ((p, term) for p in holding for term in self._worded(p, wording))
        return self._strongest(place for place in places if not _is_inside(*place))

    @cached_property
    def treated(self) -> frozenset[str]:
        """The concepts that the label names as what the drug is for."""
        indications = [p for p in self._passages if p.section.kind is SectionKind.INDICATIONS]
        return treated(indications, self._reader.cues)

    @cached_property
    def meanings(self) -> tuple[list[str], Vectors]:
        """The particular effects that the label names, with their vectors."""
        concepts = self._reader.vocabulary.concepts
        ids = [id_ for id_ in self.places if "vague" not in concepts[id_].flags]
        return ids, self._reader.normaliser.vectors([concepts[id_].name for id_ in ids])

    @cached_property
    def _forms(self) -> list[tuple[LabelSentence, Bag]]:
        return [(p, self._reader.phrasing.bag(p.text)) for p in self._passages]

    def _worded(self, passage: LabelSentence, wording: str) -> Iterator[Term]:
        for phrase in PhraseMatcher([(wording, "words")]).find(passage.context.tokens):
            yield Term(phrase.start, phrase.end, phrase.value)
        bag = self._reader.phrasing.bag(wording)
        yield from self._reader.finder.find_bag(bag, passage.members, passage.terms)

    def _strongest(self, places: Iterable[Place]) -> Statement | None:
        best: tuple[Standing, LabelSentence, Term] | None = None
        for passage, term in sorted(places, key=_plainest_first):
            standing = self._standing(passage, term)
            if RANK[standing] < RANK[best[0] if best else Standing.IGNORED]:
                best = standing, passage, term
            if standing is Standing.REACTION:
                break
        return best and self._statement(*best)

    def _statement(self, standing: Standing, passage: LabelSentence, term: Term) -> Statement:
        text = stretch(passage.text, term.start, term.end)
        label = self.label
        quote = Quote(
            text, passage.section.title, label.title, label.version, label.maker, label.date, label.url
        )
        words = " ".join(passage.text[term.start : term.end].split())
        return Statement(standing, words, quote, passage.is_listing and passage.is_item(term))

    def _standing(self, passage: LabelSentence, term: Term) -> Standing:
        kind = self._reader.cues.words.get(passage.text[term.start : term.end])
        listed = passage.is_listing and passage.is_item(term)
        if (kind == "item" and not listed) or passage.is_body_system(term):
            return Standing.IGNORED
        standing = passage.standing(term.start, term.end)
        if term.id in self.treated and passage.section.kind is SectionKind.INDICATIONS:
            return Standing.INDICATION
        if self._belongs_in(term.id, standing):
            return Standing.REACTION
        if standing is Standing.REACTION and kind == "outcome":
            return Standing.OUTCOME
        # Running text keeps naming the illness that the drug treats. Only a list of reactions makes it one.
        if term.id in self.treated and not (listed and not passage.is_heading(term.start, term.end)):
            return max(standing, Standing.CONDITION, key=RANK.__getitem__)
        return standing

    def _belongs_in(self, concept_id: str, standing: Standing) -> bool:
        """Text on stopping the drug lists withdrawal itself, and text on pregnancy lists birth defects."""
        concept = self._reader.vocabulary.concepts.get(concept_id)
        if concept and standing is Standing.WITHDRAWAL:
            return "withdrawal-syndrome" in (concept.id, *concept.parents)
        return concept is not None and standing is Standing.NEWBORN and concept.system == "pregnancy"


def _plainest_first(place: Place) -> tuple[int, bool, bool]:
    passage, term = place
    return _SECTION_RANK[passage.section.kind], term.end - term.start > 40, not passage.is_item(term)


def _is_inside(passage: LabelSentence, term: Term) -> bool:
    around = (t for t in passage.terms if t.start <= term.start and term.end <= t.end)
    return any(other[:2] != term[:2] for other in around)


def stretch(sentence: str, start: int, end: int) -> str:
    """The label's own words, cut at a pause or between words, with runs of space closed up."""
    first, last = 0, len(sentence)
    if start > _AROUND:
        places = (sentence.find(pause, start - _AROUND, start) for pause in ("; ", ": ", ", ", " "))
        first = next((place + 1 for place in places if place >= 0), start)
    if last - end > _AROUND:
        places = (sentence.rfind(pause, end, end + _AROUND) for pause in ("; ", ", ", " "))
        last = next((place for place in places if place >= 0), end)
    return " ".join(sentence[first:last].lstrip("•* ").split())
