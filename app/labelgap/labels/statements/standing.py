"""In what capacity a label names an effect."""

from enum import StrEnum

from labelgap.core.label import SectionKind


class Standing(StrEnum):
    """From the strongest statement to the weakest."""

    REACTION = "reaction"
    WITHDRAWAL = "withdrawal"
    SIGN = "sign"
    OUTCOME = "outcome"
    INDICATION = "indication"
    INTERACTION = "interaction"
    OVERDOSE = "overdose"
    NEWBORN = "newborn"
    CONTRAINDICATION = "contraindication"
    ILLNESS = "illness"
    CONDITION = "condition"
    HISTORY = "history"
    ANIMAL = "animal"
    DENIED = "denied"
    IGNORED = "ignored"


RANK = {standing: rank for rank, standing in enumerate(Standing)}

# These say nothing about what the drug does to people.
VOID = frozenset({Standing.HISTORY, Standing.ANIMAL, Standing.DENIED, Standing.IGNORED})

# What an effect is in each section that is read, unless its sentence says otherwise. Best proof first.
OF_SECTION = {
    SectionKind.ADVERSE_REACTIONS: Standing.REACTION,
    SectionKind.BOXED_WARNING: Standing.REACTION,
    SectionKind.WARNINGS: Standing.REACTION,
    SectionKind.DRUG_FACTS: Standing.REACTION,
    SectionKind.PATIENT_TEXT: Standing.REACTION,
    SectionKind.POPULATIONS: Standing.REACTION,
    SectionKind.DEPENDENCE: Standing.REACTION,
    SectionKind.INTERACTIONS: Standing.INTERACTION,
    SectionKind.OVERDOSE: Standing.OVERDOSE,
    SectionKind.CONTRAINDICATIONS: Standing.CONTRAINDICATION,
    SectionKind.INDICATIONS: Standing.ILLNESS,
}

# Completes "The label names it ...".
WORDING = {
    Standing.WITHDRAWAL: "only on stopping the drug",
    Standing.SIGN: "only as a sign of another condition",
    Standing.OUTCOME: "only as the outcome of another reaction",
    Standing.INDICATION: "as what the drug treats, not as a reaction",
    Standing.INTERACTION: "only under drug interactions",
    Standing.OVERDOSE: "only in overdose",
    Standing.NEWBORN: "only under pregnancy or in exposed infants",
    Standing.CONTRAINDICATION: "only under contraindications",
    Standing.ILLNESS: "only under indications",
    Standing.CONDITION: "only as a condition that patients already had",
    Standing.HISTORY: "only among illnesses to tell a doctor about",
    Standing.ANIMAL: "only as a finding in animals",
    Standing.DENIED: "only to deny it",
}
