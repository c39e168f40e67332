"""Label a text without a person or the reader: the rule of the paper's section 4.1, and a stricter one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from labelgap.core.document import Document, Reporter
from labelgap.core.mention import Reading
from labelgap.reading.annotated import Annotated
from labelgap.reading.text.phrases import Tokens
from labelgap.relevance.judgement import MILD, NONE, SEVERE
from labelgap.relevance.marks import concerns_drug, find_marks
from labelgap.relevance.places import Marks, gaps
from labelgap.run.resources import Resources
from labelgap_training.relevance.topics import Topics, base_id

# In words.
VICINITY, CAUSE_REACH, DRUG_REACH, RIVAL_REACH = 5, 10, 8, 15

_CAUSAL = ("cause-word", "harm-word", "since-starting", "went-away")
# Such studies name an effect for each group, and distances cannot tell whose it is.
_SEVERAL_ARMS = frozenset({"animal", "trial"})
_HINTS = frozenset(
    {"harm-word", "induced", "worse", "stopped", "fatal", "warning", "case-report"}
    | {"safe", "safety", "tolerated", "risk", "raised-risk"}
)
_REVIEW_HINTS = frozenset({"but", "cause-word", "awful", "other-drug", "since-starting"})
# A comparison of harms, a finding that is "associated with" the drug, or a patient's story of another drug.
_OTHER_HINTS = frozenset({"linked", "no-side-effect", "first-person"})


@dataclass(frozen=True, slots=True)
class Scan:
    """What the dictionaries find in a text. Places are word numbers."""

    marks: Marks
    # Where it names a known side effect, and which of those are serious.
    effects: list[int]
    serious: set[int]
    # Where it names what the drug treats.
    illnesses: list[int]

    def near(self, places: Sequence[int], mark: str, reach: int) -> list[int]:
        distances = gaps(places, self.marks.get(mark, ()))
        return [place for place, gap in zip(places, distances, strict=True) if gap <= reach]

    def clear_of(self, places: Sequence[int], mark: str) -> list[int]:
        return sorted(set(places) - set(self.near(places, mark, VICINITY)))

    def severity(self, places: Sequence[int]) -> str:
        return SEVERE if self.serious.intersection(places) else MILD


# Gives "severe", "mild" or "none"; or None for a text that it cannot tell.
Rule = Callable[[Scan], str | None]


def scan(document: Document, topics: Topics, resources: Resources) -> Scan:
    vocabulary = resources.vocabulary
    text = resources.text(document.text, document.product, None)
    reading = Reading(Reporter.HEARSAY, tuple(resources.readers.finder.find(text.text)), ())
    found = {m.first: base_id(m.value.id, vocabulary) for m in vocabulary.matcher.find(Tokens.of(text.text))}
    return Scan(
        find_marks(Annotated(text, reading, {}), topics.drug.key, vocabulary),
        [place for place, effect in found.items() if effect in topics.effects],
        {place for place, effect in found.items() if vocabulary.has_flag(effect, "serious")},
        [place for place, effect in found.items() if effect in topics.illnesses],
    )


def paper_rule(found: Scan) -> str | None:
    """A known effect with no "safe" or "not" near is positive; an illness and no such effect, negative."""
    if not concerns_drug(found.marks):
        return None
    if stated := found.clear_of(found.effects, "safety-word"):
        return found.severity(stated)
    return NONE if found.illnesses and not found.effects else None


def strict_rule(found: Scan) -> str | None:
    """A positive also needs words of cause or harm beside the effect. A negative tells only of benefit."""
    if not concerns_drug(found.marks):
        return None
    if not found.effects:
        return NONE if _only_benefit(found) else None
    stated = found.clear_of(found.clear_of(found.effects, "safety-word"), "benefit-word")
    caused = sorted({place for mark in _CAUSAL for place in found.near(stated, mark, CAUSE_REACH)})
    blamed = _of_drug(found, caused)
    return found.severity(blamed) if blamed and _SEVERAL_ARMS.isdisjoint(found.marks) else None


def _only_benefit(found: Scan) -> bool:
    """A paper names many symptoms of its illness. In a review, any other symptom may be the drug's."""
    marks = found.marks
    others = sorted(set(marks.get("symptom", ())) - set(found.illnesses))
    if not _HINTS.isdisjoint(marks):
        return False
    if "own-text" in marks:
        return "benefit-word" in marks and not others and _REVIEW_HINTS.isdisjoint(marks)
    helps = found.near(marks["drug"], "benefit-word", DRUG_REACH)
    return (
        bool(helps) and _OTHER_HINTS.isdisjoint(marks) and not found.near(others, "cause-word", CAUSE_REACH)
    )


def _of_drug(found: Scan, places: list[int]) -> list[int]:
    """Those with no other drug about. Outside a review of the drug, its name must be near as well."""
    rivalled = found.near(places, "other-drug", RIVAL_REACH)
    own = places if "own-text" in found.marks else found.near(places, "drug", DRUG_REACH)
    return [place for place in own if place not in rivalled]


RULES: dict[str, Rule] = {"paper": paper_rule, "strict": strict_rule}
