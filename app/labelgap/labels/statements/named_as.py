"""What a label names an effect as: a reaction, the illness treated, a finding in animals, and so on."""

from enum import StrEnum, auto

from labelgap.core.label import SectionKind


class NamedAs(StrEnum):
    """From the strongest to the weakest. `EXPLANATIONS` says what each means."""

    REACTION = auto()
    WITHDRAWAL = auto()
    LOCAL = auto()
    SIGN = auto()
    OUTCOME = auto()
    PLACEBO = auto()
    INDICATION = auto()
    INTERACTION = auto()
    OVERDOSE = auto()
    NEWBORN = auto()
    CONTRAINDICATION = auto()
    ILLNESS = auto()
    CONDITION = auto()
    HISTORY = auto()
    ANIMAL = auto()
    DENIED = auto()
    PASSING = auto()
    IGNORED = auto()


RANK = {named_as: rank for rank, named_as in enumerate(NamedAs)}

# From NEWBORN on, nothing is said of what the drug does to those who take it, so the effect stays unlisted.
NOT_COUNTED = frozenset(named_as for named_as in NamedAs if RANK[named_as] >= RANK[NamedAs.NEWBORN])

# The sections that are read, in the order to quote them, with what an effect in each is by default.
SECTION_DEFAULTS = {
    SectionKind.ADVERSE_REACTIONS: NamedAs.REACTION,
    SectionKind.BOXED_WARNING: NamedAs.REACTION,
    SectionKind.WARNINGS: NamedAs.REACTION,
    SectionKind.DRUG_FACTS: NamedAs.REACTION,
    SectionKind.PATIENT_TEXT: NamedAs.REACTION,
    SectionKind.POPULATIONS: NamedAs.REACTION,
    SectionKind.DEPENDENCE: NamedAs.REACTION,
    SectionKind.INTERACTIONS: NamedAs.INTERACTION,
    SectionKind.OVERDOSE: NamedAs.OVERDOSE,
    SectionKind.CONTRAINDICATIONS: NamedAs.CONTRAINDICATION,
    SectionKind.INDICATIONS: NamedAs.ILLNESS,
}

# Each completes "The label names it ...".
EXPLANATIONS = {
    NamedAs.WITHDRAWAL: "only on stopping the drug",
    NamedAs.LOCAL: "only where the drug is injected or applied",
    NamedAs.SIGN: "only as a sign of another condition",
    NamedAs.OUTCOME: "only as the outcome of another reaction",
    NamedAs.PLACEBO: "only among events that were no more common than on placebo",
    NamedAs.INDICATION: "as what the drug treats, not as a reaction",
    NamedAs.INTERACTION: "only under drug interactions",
    NamedAs.OVERDOSE: "only in overdose",
    NamedAs.NEWBORN: "only under pregnancy or in exposed infants",
    NamedAs.CONTRAINDICATION: "only under contraindications",
    NamedAs.ILLNESS: "only under indications",
    NamedAs.CONDITION: "only as a condition that patients already had",
    NamedAs.HISTORY: "only among illnesses to tell a doctor about",
    NamedAs.ANIMAL: "only as a finding in animals",
    NamedAs.DENIED: "only to deny it",
    NamedAs.PASSING: "only in passing, not as a reaction",
}
