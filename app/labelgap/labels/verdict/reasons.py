"""The sentence that explains a verdict."""

from labelgap.core.label import Label
from labelgap.labels.choice import Consulted
from labelgap.labels.statements.reader import Statement
from labelgap.labels.statements.standing import WORDING, Standing
from labelgap.labels.verdict.matching import Match
from labelgap.labels.verdict.queries import EffectQuery
from labelgap.labels.verdict.relations import Relation

NO_LABEL = "No label could be had."
NO_SAFETY_SECTION = "No label with a safety section could be had."
ONLY_BORROWED = "The drug's own label could not be had, and the labels consulted in its place don't name it."
ONLY_CUT = "The label stops before its end, and the part at hand doesn't list it."
NO_EFFECT = "These words name no particular effect, so the label can't be said to lack it."
TOO_VAGUE = "These words are too general to say that the label lacks them."

_RELATIONS = {
    Relation.NARROWER: "a narrower effect",
    Relation.CLOSE: "a close effect",
    Relation.MILDER: "a milder effect",
    Relation.ALIKE: "a similar effect",
    Relation.BROADER: "a broader effect",
}


def found(match: Match, consulted: Consulted, graver: bool) -> str:
    """Why an effect is listed or related."""
    statement = match.statement
    subject, words = _whose(match.label, consulted), f"“{statement.words}”"
    capacity = WORDING.get(statement.standing, "")
    if match.listed:
        when = " on stopping the drug" if statement.standing is Standing.WITHDRAWAL else ""
        return f"{subject} lists {words}{when}."
    if match.relation <= Relation.VARIANT:
        return f"{subject} names {words} {capacity}."
    kind = "a milder effect" if graver else _RELATIONS[match.relation]
    return f"{subject} names {kind}, {words}{capacity and ', '}{capacity}."


def void(match: Match, consulted: Consulted) -> str:
    """Why an effect is unlisted although the label has the words."""
    statement = match.statement
    return f"{_whose(match.label, consulted)} names “{statement.words}” {WORDING[statement.standing]}."


def absent(question: EffectQuery, count: int, nearest: Statement | None) -> str:
    """Why an effect is unlisted."""
    subject = "The label names neither" if count == 1 else f"The {count} labels consulted name neither"
    lacks = (
        "this effect nor anything close to it"
        if question.effect.known
        else "these words nor anything like them, though no dictionary knows them as an effect"
    )
    return f"{subject} {lacks}." + (f" Its nearest term is “{nearest.words}”." if nearest else "")


def _whose(label: Label, consulted: Consulted) -> str:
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
