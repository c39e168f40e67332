"""Choose what to ask the second reader about a text and a drug."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator

from labelgap.core.mention import DrugName, Mention, Role
from labelgap.reading.annotated import Annotated
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.second import Candidate, Case, Lead
from labelgap.reading.tagger.windows import Span
from labelgap.reading.text.language import english_only

# On a page about other things, words more characters than this from the drug's name are not about it.
REACH = 2_500


def case_of(annotated: Annotated, drug: str, vocabulary: Vocabulary) -> Case:
    """The candidates are the first reader's mentions, and any other wording of the dictionary."""
    names = _names(annotated, drug)
    own = [name.start for name in names if name.drug == drug]
    if not own and annotated.text.drug != drug:
        return Case(annotated.text, drug, names, [])
    mentions = (
        _candidate(mention, annotated.drug_of(mention) == drug) for mention in annotated.reading.mentions
    )
    taken: list[Span] = []
    candidates = _apart(sorted(mentions, key=lambda one: one.lead.value), taken)
    taken = sorted([*taken, *((name.start, name.end) for name in names)])
    candidates += _apart(_in_dictionary(annotated, vocabulary), taken)
    if annotated.subject != drug:
        candidates = [one for one in candidates if one.lead is Lead.BLAMED_ON_IT or _is_near(one.start, own)]
    return Case(annotated.text, drug, names, sorted(candidates, key=lambda one: one.start))


def _names(annotated: Annotated, drug: str) -> list[DrugName]:
    """The first reader may have taken "vaccine" out of "H1N1 vaccine"."""
    literal = annotated.spelt_out(drug)
    others = (
        n for n in annotated.reading.drugs if not any(o.start < n.end and n.start < o.end for o in literal)
    )
    return sorted([*literal, *others], key=lambda name: name.start)


def _candidate(mention: Mention, is_own: bool) -> Candidate:
    blamed = Lead.BLAMED_ON_IT if is_own else Lead.BLAMED_ELSEWHERE
    lead = blamed if mention.role is Role.ADVERSE else Lead.OTHER_ROLE
    return Candidate(mention.start, mention.end, lead, mention.confidence)


def _in_dictionary(annotated: Annotated, vocabulary: Vocabulary) -> Iterator[Candidate]:
    english = english_only(annotated.text.text)
    for phrase in vocabulary.matcher.find(annotated.parsed.tokens):
        is_read = annotated.text.in_focus(phrase.start) and english[phrase.start : phrase.end].strip()
        if phrase.value.system != "circumstances" and is_read:
            yield Candidate(
                phrase.start, phrase.end, Lead.DICTIONARY, effect=vocabulary.effect(phrase.value.id)
            )


def _apart(candidates: Iterable[Candidate], taken: list[Span]) -> list[Candidate]:
    """Those that overlap neither an earlier one nor a span in `taken`, which is sorted and gains them."""
    kept = []
    for one in candidates:
        before = bisect_left(taken, (one.end, 0))
        if not before or taken[before - 1][1] <= one.start:
            insort(taken, (one.start, one.end))
            kept.append(one)
    return kept


def _is_near(place: int, names: list[int]) -> bool:
    return bisect_left(names, place - REACH) < bisect_left(names, place + REACH)
