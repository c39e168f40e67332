"""Write the one sentence that explains a verdict to a pharmacist."""

from labelgap.core.label import Label
from labelgap.labels.choice import ConsultedLabels
from labelgap.labels.statements.named_as import EXPLANATIONS, NamedAs
from labelgap.labels.statements.reader import Statement
from labelgap.labels.verdict.closeness import Closeness
from labelgap.labels.verdict.matching import Match
from labelgap.labels.verdict.queries import EffectQuery

NO_LABEL = "No label could be had."
NO_SAFETY_SECTION = "No label with a safety section could be had."
ONLY_BORROWED = "The drug's own label could not be had, and the labels consulted in its place don't name it."
ONLY_CUT = "The label stops before its end, and the part at hand doesn't list it."
NO_EFFECT = "These words name no particular effect, so the label can't be said to lack it."
TOO_VAGUE = "These words are too general to say that the label lacks them."

_CLOSENESS = {
    Closeness.NARROWER: "a narrower effect",
    Closeness.CLOSE: "a close effect",
    Closeness.MILDER: "a milder effect",
    Closeness.ALIKE: "a similar effect",
    Closeness.BROADER: "a broader effect",
}


def found(match: Match, consulted: ConsultedLabels, graver: bool) -> str:
    """Why an effect is listed or related."""
    statement = match.statement
    subject, words = _label_name(match.label, consulted), f"“{statement.words}”"
    explanation = EXPLANATIONS.get(statement.named_as, "")
    if match.listed:
        when = " on stopping the drug" if statement.named_as is NamedAs.WITHDRAWAL else ""
        return f"{subject} lists {words}{when}."
    if match.closeness <= Closeness.VARIANT:
        return f"{subject} names {words} {explanation}."
    kind = "a milder effect" if graver else _CLOSENESS[match.closeness]
    return f"{subject} names {kind}, {words}{explanation and ', '}{explanation}."


def not_counted(match: Match, consulted: ConsultedLabels) -> str:
    """Why an effect is unlisted although the label has the words."""
    statement = match.statement
    return (
        f"{_label_name(match.label, consulted)} names “{statement.words}” {EXPLANATIONS[statement.named_as]}."
    )


def absent(query: EffectQuery, consulted: ConsultedLabels, nearest: Statement | None) -> str:
    """Why an effect is unlisted when no label has the words."""
    count = len(consulted.all)
    subject = "The label names neither" if count == 1 else f"The {count} labels consulted name neither"
    if all(label.is_drug_facts for label in consulted.all):
        subject = (
            "Only over-the-counter Drug Facts were read, which leave out most effects. They name neither"
        )
    lacks = (
        "this effect nor anything that covers it"
        if query.effect.known
        else "these words nor anything like them, though no dictionary knows them as an effect"
    )
    return f"{subject} {lacks}." + (f" Its nearest term is “{nearest.words}”." if nearest else "")


def _label_name(label: Label, consulted: ConsultedLabels) -> str:
    """How the reason begins: "The label", or which other label it is."""
    main = consulted.labels[0] if consulted.labels else None
    if label == main:
        return "The label"
    if label not in consulted.labels:
        name = " + ".join(label.ingredients) or label.title
        if main and not set(label.ingredients) < set(main.ingredients):
            return f"Only the label of {name}, to which this label defers,"
        return f"Only the label of the ingredient {name}"
    if main and label.routes and set(label.routes) != set(main.routes):
        return f"Only the label of another form ({', '.join(label.routes).lower()})"
    if main and label.maker and label.maker != main.maker:
        return f"Only another maker's label ({label.maker})"
    return f"Only another label of the drug ({label.title})"
