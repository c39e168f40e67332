"""Parse a label into sentences and their effects, then look up what it states about any one effect."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from operator import attrgetter

from labelgap.core.label import SAFETY, Label, Quote, SectionKind
from labelgap.labels.statements.context import label_cues
from labelgap.labels.statements.effects import EffectFinder, EffectSpan, find_words
from labelgap.labels.statements.incidence import gives_rates
from labelgap.labels.statements.named_as import RANK, SECTION_DEFAULTS, NamedAs
from labelgap.labels.statements.quotes import quote_of
from labelgap.labels.statements.sentences import LabelSentence, read_section
from labelgap.labels.statements.words import Chunk, WordSet, forms_of, label_grammar
from labelgap.reading.effects.normaliser import Normaliser
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.text.phrases import PhraseMatcher

Occurrence = tuple[LabelSentence, EffectSpan]

_SECTION_RANK = {kind: rank for rank, kind in enumerate(SECTION_DEFAULTS)}
_LONGEST_ITEM_WORDS = 6
# The normaliser is slow on words that the dictionary lacks, so one label may send it only so many.
_MOST_GUESSED = 400


@dataclass(frozen=True, slots=True)
class Statement:
    """One place where a label names an effect, in these `words`."""

    named_as: NamedAs
    words: str
    quote: Quote
    is_list_item: bool
    # The dictionary lacks the words, which are only taken to mean this effect.
    guessed: bool = False


def parse_label(
    label: Label, finder: EffectFinder, vocabulary: Vocabulary, normaliser: Normaliser
) -> list[LabelSentence]:
    """The sentences of the sections that are read, each with its effects. This is the slow step."""
    sections = [section for section in label.sections if section.kind in SECTION_DEFAULTS]
    sentences = [sentence for section in sections for sentence in read_section(section, finder)]
    items = ((s, chunk) for s in sentences if s.section in SAFETY for chunk in s.items)
    unknown = []
    for sentence, chunk in (item for item in items if _is_unknown_item(*item, finder, vocabulary)):
        # An item that several effects could complete is for its sentence to settle, not for the normaliser.
        if len(set((ids := finder.completions(forms_of(chunk.core))).values())) > 1:
            sentence.guessed.extend(_completed(sentence, chunk, ids))
        else:
            unknown.append((sentence, chunk.span))
    del unknown[_MOST_GUESSED:]
    meanings = normaliser.effects([s.text[start:end] for s, (start, end) in unknown], clinical=True)
    for (sentence, span), effects in zip(unknown, meanings, strict=True):
        specific = (e for e in effects if e.known and not vocabulary.has_flag(e.id, "vague"))
        sentence.guessed.extend(EffectSpan(*span, effect.id) for effect in specific)
    for sentence in (s for s in sentences if s.section in SAFETY and "abnormal" in s.text.lower()):
        sentence.guessed.extend(e for e in finder.either_way(sentence.chunks) if e not in sentence.effects)
    return sentences


class LabelStatements:
    """What one parsed label states. Each answer is worked out when it is first asked for."""

    def __init__(self, label: Label, sentences: list[LabelSentence], vocabulary: Vocabulary) -> None:
        self.label = label
        self._sentences = sentences
        self.vocabulary = vocabulary
        self.occurrences: dict[str, list[Occurrence]] = defaultdict(list)
        found = [(sentence, effect) for sentence in sentences for effect in sentence.effects]
        for sentence, effect in found + [(s, effect) for s in sentences for effect in s.guessed]:
            self.occurrences[effect.id].append((sentence, effect))
        self.about = cache(self._about)

    def _about(self, effect_id: str) -> Statement | None:
        """The strongest statement about an effect of the dictionary."""
        return self._strongest(self.occurrences.get(effect_id, ()))

    def with_words(self, wording: str) -> Statement | None:
        """The strongest statement in these very words, in any order, other than inside a longer effect."""
        words = label_grammar().word_set(wording, core=True)
        candidates = [sentence for sentence, own in self._word_sets if words <= own] if words else []
        found = ((sentence, span) for sentence in candidates for span in _find_wording(sentence, wording))
        return self._strongest(each for each in found if not _is_inside_longer(*each))

    @property
    def sentences(self) -> list[LabelSentence]:
        return self._sentences

    def at(self, sentence: LabelSentence, effect: EffectSpan) -> Statement:
        """The statement at one occurrence, whether or not it is the strongest."""
        return self._statement(self._named_as(sentence, effect), sentence, effect)

    @cached_property
    def treated(self) -> set[str]:
        """The ids of the illnesses that the label says that the drug is for."""
        found: set[str] = set()
        in_list = False
        for sentence in (s for s in self._sentences if s.section is SectionKind.INDICATIONS):
            cues = [(cue.start, cue.value) for cue in label_cues().indications.find(sentence.context.tokens)]
            # The items of a list go with the sentence that opens it.
            in_list = in_list and (sentence.list_of is not None or len(sentence.chunks) <= 2)
            found.update(_treated_in(sentence, cues, in_list or sentence.is_title))
            if cues:
                in_list = [kind for _, kind in cues if kind != "whom"][-1:] == ["treats"]
        # Many drugs are given to prevent death, and a report of it must never be set aside as the illness.
        return found - {"death"}

    @cached_property
    def _word_sets(self) -> list[tuple[LabelSentence, WordSet]]:
        return [(sentence, label_grammar().word_set(sentence.text)) for sentence in self._sentences]

    def _strongest(self, occurrences: Iterable[Occurrence]) -> Statement | None:
        best: tuple[NamedAs, LabelSentence, EffectSpan] | None = None
        for sentence, effect in sorted(occurrences, key=_quoting_order):
            named_as = self._named_as(sentence, effect)
            if RANK[named_as] < RANK[best[0] if best else NamedAs.IGNORED]:
                best = named_as, sentence, effect
            if named_as is NamedAs.REACTION:
                break
        return best and self._statement(*best)

    def _statement(self, named_as: NamedAs, sentence: LabelSentence, effect: EffectSpan) -> Statement:
        words = " ".join(sentence.text[effect.start : effect.end].split())
        quote = quote_of(self.label, sentence, effect, with_rate=named_as is NamedAs.REACTION)
        guessed = effect in sentence.guessed and not label_cues().ambiguous.get(words)
        return Statement(named_as, words, quote, sentence.is_list_item(effect), guessed)

    def _named_as(self, sentence: LabelSentence, effect: EffectSpan) -> NamedAs:
        """What the sentence says, corrected by what the effect is and what the drug treats."""
        ambiguity = label_cues().ambiguous.get(sentence.text[effect.start : effect.end])
        is_item = sentence.is_list_item(effect)
        if (
            ambiguity == "item" and not (is_item or sentence.is_among_others(effect))
        ) or sentence.is_body_system(effect):
            return NamedAs.IGNORED
        if self._starts_in_drug_name(sentence, effect):
            return NamedAs.IGNORED
        named_as = sentence.named_as(effect.start, effect.end)
        if effect.id in self.treated and sentence.section is SectionKind.INDICATIONS:
            return NamedAs.INDICATION
        if self._is_own_topic(effect.id, named_as):
            return NamedAs.REACTION
        if named_as is NamedAs.REACTION:
            named_as = _doubted(sentence, effect, ambiguity)
        # Running text keeps naming the illness that the drug treats. Only a list of reactions makes it one.
        heads = sentence.is_heading(effect.start, effect.end) or sentence.is_table_header
        if effect.id in self.treated and (heads or not is_item):
            return max(named_as, NamedAs.CONDITION, key=RANK.__getitem__)
        return named_as

    def _starts_in_drug_name(self, sentence: LabelSentence, effect: EffectSpan) -> bool:
        """True for the salt in "atorvastatin calcium decreases cholesterol", which is no low calcium."""
        first = sentence.text[effect.start : effect.end].lower().partition(" ")[0]
        names = tuple(f"{name} " for name in self.label.ingredients)
        return first in label_cues().salts and sentence.text[: effect.start].lower().endswith(names)

    def _is_own_topic(self, effect_id: str, topic: NamedAs) -> bool:
        """True for withdrawal in text on stopping the drug, and for a birth defect in text on pregnancy."""
        concept = self.vocabulary.concepts.get(effect_id)
        if concept and topic is NamedAs.WITHDRAWAL:
            return not {"withdrawal-syndrome", "dependence", "drug-tolerance"}.isdisjoint(
                (concept.id, *concept.parents)
            )
        return concept is not None and topic is NamedAs.NEWBORN and concept.system == "pregnancy"


def _doubted(sentence: LabelSentence, effect: EffectSpan, ambiguity: str | None) -> NamedAs:
    """What an effect is named as, where no cue speaks against a reaction but its words leave doubt."""
    if ambiguity == "outcome":
        return NamedAs.OUTCOME
    if ambiguity == "sited" and sentence.context.is_placed(effect.end):
        return NamedAs.IGNORED
    # Labels keep naming common illnesses as background, so these count only where the drug is blamed.
    is_background = effect.id in label_cues().illnesses and not sentence.is_list_item(effect)
    if is_background and sentence.context.is_prose and not sentence.context.is_blamed(effect.start):
        return NamedAs.PASSING
    return NamedAs.REACTION


def _is_unknown_item(sentence: LabelSentence, chunk: Chunk, finder: EffectFinder, known: Vocabulary) -> bool:
    """Whether an item in a list of reactions may be an effect in words that the dictionary lacks."""
    start, end = chunk.span
    text = sentence.text[start:end]
    if len(text.split()) > _LONGEST_ITEM_WORDS or not chunk.core or sentence.is_heading(start, end):
        return False
    # "Treatment with anticholinergic drugs" is a row of the table too.
    if {"with", "due"} & {*text.lower().split()}:
        return False
    # Alone, a word from inside the dictionary's wordings is a fragment: "metabolic", "weight".
    if len(chunk.core) == 1 and chunk.core[0].form in finder.forms and not label_cues().ambiguous.get(text):
        return False
    overlapping = (effect for effect in sentence.effects if effect.start < end and start < effect.end)
    return all(known.has_flag(effect.id, "vague") and effect[:2] != chunk.span for effect in overlapping)


def _completed(sentence: LabelSentence, chunk: Chunk, ids: dict[str, str]) -> list[EffectSpan]:
    """In "liver events include elevated enzymes", the effect that the nearest earlier word of `ids` makes."""
    before = [
        word for c in sentence.chunks for word in c.words if word.form in ids and word.end <= chunk.span[0]
    ]
    return [EffectSpan(*chunk.span, ids[max(before, key=attrgetter("end")).form])] if before else []


def _treated_in(sentence: LabelSentence, cues: list[tuple[int, str]], in_list: bool) -> Iterator[str]:
    """The illnesses treated. In "for gout in patients with asthma", that is gout alone."""
    named = False
    for effect in sentence.effects:
        before = [kind for at, kind in cues if at < effect.start]
        describes_patients = before[-1:] == ["whom"]
        if (in_list or "treats" in before) and "aside" not in before and not (describes_patients and named):
            named = named or not describes_patients
            yield effect.id


def _find_wording(sentence: LabelSentence, wording: str) -> Iterator[EffectSpan]:
    for phrase in PhraseMatcher([(wording, "words")]).find(sentence.context.tokens):
        yield EffectSpan(phrase.start, phrase.end, phrase.value)
    yield from find_words(label_grammar().word_set(wording), sentence.chunks, sentence.effects)


def _quoting_order(occurrence: Occurrence) -> tuple[bool, int, bool, bool, bool]:
    """The main sections first, and in them a table of rates, then a list, then running text."""
    sentence, effect = occurrence
    is_item, has_rates = sentence.stands_alone(effect), sentence.table and gives_rates(sentence.table.lead)
    return (
        effect in sentence.guessed,
        _SECTION_RANK[sentence.section],
        effect.end - effect.start > 40,
        not is_item,
        not has_rates,
    )


def _is_inside_longer(sentence: LabelSentence, span: EffectSpan) -> bool:
    return any(e.start <= span.start and span.end <= e.end and e[:2] != span[:2] for e in sentence.effects)
