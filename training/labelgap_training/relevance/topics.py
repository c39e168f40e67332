"""A drug's two disjoint sets, from its label: what it is known to cause, and what it treats."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from labelgap.core.drug import Drug
from labelgap.core.label import Label, SectionKind
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.text.phrases import Tokens
from labelgap.relevance.marks import CIRCUMSTANCES

_HARMS = (SectionKind.ADVERSE_REACTIONS, SectionKind.BOXED_WARNING)
# An indications section also lists the illness's symptoms. The illnesses are what it names most.
_ILLNESSES = 5


@dataclass(frozen=True, slots=True)
class Topics:
    """S1 and S2 of the paper's section 4.1, as effect ids without their variants, the most named first."""

    drug: Drug
    effects: tuple[str, ...]
    illnesses: tuple[str, ...]


def label_topics(drug: Drug, labels: Iterable[Label], vocabulary: Vocabulary) -> Topics:
    sections = [section for label in labels for section in label.sections]
    harms = named((section.text for section in sections if section.kind in _HARMS), vocabulary)
    uses = named(
        (section.text for section in sections if section.kind is SectionKind.INDICATIONS), vocabulary
    )
    return disjoint(drug, harms, uses)


def disjoint(drug: Drug, harms: Collection[str], uses: list[str]) -> Topics:
    return Topics(drug, tuple(harm for harm in harms if harm not in uses), tuple(uses[:_ILLNESSES]))


def named(texts: Iterable[str], vocabulary: Vocabulary) -> list[str]:
    """The effects in these texts, the most named first."""
    concepts = (match.value for text in texts for match in vocabulary.matcher.find(Tokens.of(text)))
    counts = Counter(
        base_id(concept.id, vocabulary) for concept in concepts if concept.system != CIRCUMSTANCES
    )
    return [effect for effect, _ in counts.most_common()]


def base_id(effect_id: str, vocabulary: Vocabulary) -> str:
    return vocabulary.base(vocabulary.effect(effect_id)).id
