"""Mark the words that bear on a text's relevance, such as "drug", "symptom", "cause-word" or "blamed"."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from labelgap.core.mention import Answer, DrugName, Effect, Mention, Role
from labelgap.reading.annotated import Annotated, wording
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.text.phrases import PhraseMatcher, Tokens
from labelgap.relevance.places import Marks, meeting
from labelgap_dictionaries.feature_tables import Cues, load_joins, load_terms

# Marks, with the character at which they start.
Placed = tuple[int, Iterable[str]]

CIRCUMSTANCES = "circumstances"
LIKELY, SURE = 0.75, 0.93

_ANSWERS: dict[Answer | None, list[str]] = {
    Answer.ANIMAL: ["in-animals"],
    Answer.COMPARATOR: ["as-comparator"],
    Answer.PASSED_ON: ["passed-on"],
}

_CLAIM_CUES = {"harm-cue", "since-starting", "went-away"}

_joins = cache(load_joins)


def find_marks(annotated: Annotated, drug: str, vocabulary: Vocabulary) -> Marks:
    """For each kind of mark, the numbers of the words that have it, as seen from one drug."""
    tokens = annotated.parsed.tokens
    starts = [start for start, _ in tokens.spans]
    places: dict[str, list[int]] = defaultdict(list)
    symptoms = _symptoms(annotated, tokens, vocabulary)
    for start, marks in (*symptoms, *placed(annotated, drug, tokens, vocabulary.cues)):
        word = bisect_left(starts, start)
        for mark in marks:
            places[mark].append(word)
    places["sentence"] = [bisect_left(starts, start) for start, _ in annotated.parsed.sentences]
    return _joined({**places, "word": range(len(starts))}) if starts else {}


def placed(annotated: Annotated, drug: str, tokens: Tokens, cues: Cues = ()) -> Iterator[Placed]:
    """The marks that need no effects dictionary. Those of one name come in text order."""
    literal = annotated.spelt_out(drug)
    names = {drug} | _read_as(annotated, literal)
    yield 0, _whole_text(annotated, names)
    yield from ((term.start, term.value) for term in _terms(cues).find(tokens))
    yield from ((name.start, ["drug"]) for name in literal)
    for name in annotated.reading.drugs:
        if name.drug not in names or not literal:
            yield name.start, ["drug" if name.drug == drug else "other-drug"]
    treated = {*annotated.treated(), *(e for m, e in annotated.effects() if m.role is Role.INDICATION)}
    for mention in annotated.reading.mentions:
        yield mention.start, _mention_marks(annotated, mention, names, treated)
        if mention.answer and mention.drug == drug:
            yield mention.start, _answer_marks(annotated, mention)


def claim_signs(tokens: Tokens, vocabulary: Vocabulary) -> Iterator[int]:
    """The first character of each known effect, and of each word of harm or cause."""
    yield from (match.start for match in vocabulary.matcher.find(tokens))
    terms = _terms(vocabulary.cues).find(tokens)
    yield from (term.start for term in terms if not _CLAIM_CUES.isdisjoint(term.value))


def concerns_drug(marks: Marks) -> bool:
    return "drug" in marks or "own-text" in marks


def _joined(marks: Marks) -> Marks:
    """Adds the marks that `joins.txt` defines by others, such as a symptom near a word of harm."""
    for join in _joins():
        places = marks.get(join.source, ())
        for condition in join.conditions:
            places = places and meeting(places, condition, marks)
        if places:
            marks[join.mark] = places
    return marks


@cache
def _terms(cues: Cues) -> PhraseMatcher[tuple[str, ...]]:
    return PhraseMatcher(load_terms(cues))


def _symptoms(annotated: Annotated, tokens: Tokens, vocabulary: Vocabulary) -> Iterator[Placed]:
    treated = {effect.id for effect in annotated.treated()}
    for match in vocabulary.matcher.find(tokens):
        concept = match.value
        if concept.system != CIRCUMSTANCES:
            marks = ["symptom", concept.system, "condition" if concept.id in treated else "new-symptom"]
            yield match.start, [*marks, "serious-symptom"] if "serious" in concept.flags else marks


def _read_as(annotated: Annotated, literal: list[DrugName]) -> set[str]:
    """What the reader called the literal name: it may have taken "vaccine" out of "H1N1 vaccine"."""
    characters = {place for name in literal for place in range(name.start, name.end)}
    return {n.drug for n in annotated.reading.drugs if n.start in characters and n.end - 1 in characters}


def _whole_text(annotated: Annotated, names: set[str]) -> Iterator[str]:
    yield f"by-{annotated.reading.reporter}"
    if annotated.text.drug in names:
        yield "own-text"
    if annotated.subject in names:
        yield "subject"
    if any(name.drug in names for name in annotated.reading.drugs[:1]):
        yield "named-first"


def _mention_marks(
    annotated: Annotated, mention: Mention, names: set[str], treated: set[Effect]
) -> list[str]:
    owner = annotated.drug_of(mention)
    effects = [e for e in annotated.meanings[wording(annotated.text, mention)] if e.system != CIRCUMSTANCES]
    if mention.answer is Answer.ANIMAL:
        return []
    if mention.role is not Role.ADVERSE:
        doubtful = effects and owner in names and mention.confidence < LIKELY
        return [mention.role.value, "doubtful"] if doubtful else [mention.role.value]
    if not effects:
        return ["unnamed"] if owner in names else []
    if owner not in names:
        return ["harm", "blamed-other" if owner else "blamed-nobody"]
    return ["harm", "blamed", *_qualities(mention, effects, treated)]


def _answer_marks(annotated: Annotated, mention: Mention) -> list[str]:
    """What the second reader said. "Side effects" alone is no harm that could be counted."""
    if mention.answer is not Answer.HARM:
        return ["checked", *_ANSWERS.get(mention.answer, ())]
    if all(effect.system == CIRCUMSTANCES for effect in annotated.meanings[wording(annotated.text, mention)]):
        return ["checked"]
    steps = {"verified-likely": LIKELY, "verified-sure": SURE}
    return ["checked", "verified", *(mark for mark, least in steps.items() if mention.confidence >= least)]


def _qualities(mention: Mention, effects: list[Effect], treated: set[Effect]) -> list[str]:
    holds = {
        "blamed-likely": mention.confidence >= LIKELY,
        "blamed-sure": mention.confidence >= SURE,
        "blamed-known": any(effect.known for effect in effects),
        "blamed-serious": any(effect.serious for effect in effects),
        "blamed-new": any(effect not in treated for effect in effects),
    }
    return [mark for mark, held in holds.items() if held]
