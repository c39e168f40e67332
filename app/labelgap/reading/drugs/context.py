"""Tell from its context whether a name that is also a word, a person or a body chemical means the drug."""

import re

from labelgap_dictionaries.drug_tables import name_key, word_lists

_WINDOW = 40
_TOPIC_WINDOW = 400
_CLAUSE_END = re.compile(r"[.!?;,\n]")
_ARTICLES = frozenset({"the", "a", "some", "my", "his", "her"})
# A strength, but not a laboratory value such as "9 mg/dl".
_DOSE = re.compile(r" ?\(?\d[\d.,]{0,6} ?(?:mg|mcg|meq|iu|units?)\b(?!/d?l)", re.IGNORECASE)
_AFTER_ADDRESSEE = re.compile(r" ?(?:[,.!:;\r\n–—]|- |\Z)")


def is_meant_as_drug(kind: str | None, text: str, start: int, end: int) -> bool:
    """Whether `text[start:end]` names a drug. `kind` is its kind in drugs/ordinary.txt, if it is there."""
    if kind is None:
        return True
    cues = word_lists("context")
    words = name_key(_CLAUSE_END.split(text[max(0, start - _WINDOW) : start])[-1]).split()
    before, after = _endings(words), _phrases_after(text, end)
    if after & cues["measured"] or before & (cues["person"] | cues["amount"]):
        return False
    if _DOSE.match(text, end):
        return True
    # "Took my potassium" is a drug, while "hard on my potassium" is not.
    past_article = _endings(words[:-1]) if before & _ARTICLES else before
    taken = bool(past_article & cues["taking"] or after & cues["dosed"])
    if kind == "word":
        return taken and text[start].isupper()
    if taken or after & cues["acting"]:
        return True
    if kind == "substance":
        return bool(before & cues["using"])
    return bool(past_article & cues["using"]) or (text[start].isupper() and _is_about_medicines(text, start))


def is_person(text: str, start: int, end: int) -> bool:
    """Whether `text[start:end]` is greeted or has a title, as in "Hi X," "Dr. X", "@X" and "X et al"."""
    cues, before = word_lists("context"), text[max(0, start - _WINDOW) : start]
    if before.endswith("@") or text.startswith(" et al", end):
        return True
    # In capitals, "DR" and "MR" are marks of slow release.
    last = "".join(before.split()[-1:]).removesuffix(".")
    if last.istitle() and last.lower() in cues["title"]:
        return True
    greeted = _endings(name_key(_CLAUSE_END.split(before)[-1]).split()) & cues["greeting"]
    return bool(greeted and _AFTER_ADDRESSEE.match(text, end))


def _endings(words: list[str]) -> set[str]:
    return {" ".join(words[-length:]) for length in (1, 2, 3)}


def _phrases_after(text: str, end: int) -> set[str]:
    words = name_key(_CLAUSE_END.split(text[end : end + _WINDOW])[0]).split()
    return {" ".join(words[:length]) for length in (1, 2, 3)}


def _is_about_medicines(text: str, at: int) -> bool:
    around = f" {name_key(text[max(0, at - _TOPIC_WINDOW) : at + _TOPIC_WINDOW])} "
    return any(f" {cue} " in around for cue in word_lists("context")["topic"])
