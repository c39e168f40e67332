"""Tell which wordings on labels are one effect and which are two, and name each as its label supports."""

import re
from collections import defaultdict
from functools import cache

from labelgap.labels.diff.stated import LabelMentions, Mention
from labelgap.labels.statements.words import WordSet, label_grammar
from labelgap.reading.effects.normaliser import Normaliser
from labelgap_dictionaries.tables import rows, shipped, values

# The least similarity, by the encoder, for the dictionary's name to stand for the label's words.
_SUPPORTS_NAME = 0.7
# Words that are spread over a list, as in "muscle spasms, tightness", make no name.
_SPREAD = re.compile(r"[,(/]| and | or ")
# What comes before another name for the effect just named: "IMNM, an autoimmune myopathy".
_EXPLAINS = re.compile(r"(?:, an?|known as|called|termed|i\.e\.,?) $")


def near_synonyms(mention: Mention, other: LabelMentions) -> list[Mention]:
    """Where the other label has this harm under a term that labels use for it interchangeably."""

    def harms(kind: str) -> list[Mention]:
        return [
            each for id_ in synonym_groups()[kind].get(mention.effect.id, ()) for each in other.harms(id_)
        ]

    if mention.is_of_infants:
        return [each for each in harms("infant") + harms("anyone") if each.is_of_infants]
    return [each for each in harms("anyone") if each.is_reaction and each.is_stated]


def distinct_forms(mention: Mention, label: LabelMentions) -> list[Mention]:
    """A sentence that states both anosmia and hyposmia means two diagnoses, each named as written."""
    forms = [mention]
    for each in label.harms(mention.effect.id):
        is_beside = each.sentence is mention.sentence and each.is_stated
        explains = _EXPLAINS.search(each.sentence.text, 0, each.span.start)
        if is_beside and not explains and all(_are_distinct(each, form) for form in forms):
            forms.append(each)
    if len(forms) == 1:
        return forms
    return [form if _has_name(form) else form.in_own_words() for form in forms]


def supported_names(mentions: list[Mention], normaliser: Normaliser) -> list[Mention]:
    """Keeps the dictionary's name only if it says the same: bradypnea is no respiratory depression."""
    if not mentions:
        return []
    names = normaliser.vectors([mention.effect.name.lower() for mention in mentions])
    words = normaliser.vectors([mention.statement.words.lower() for mention in mentions])
    return [
        mention
        if alike >= _SUPPORTS_NAME or _has_name(mention) or _SPREAD.search(mention.statement.words)
        else mention.in_own_words()
        for mention, alike in zip(mentions, (names * words).sum(axis=1), strict=True)
    ]


@cache
def synonym_groups() -> dict[str, dict[str, list[str]]]:
    """For each kind in label-synonyms.txt, the ids that share a line with each id."""
    groups: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for kind, field in rows(shipped("cues", "label-synonyms.txt"), 2):
        for id_ in (ids := values(field)):
            groups[kind].setdefault(id_, []).extend(other for other in ids if other != id_)
    return groups


def _are_distinct(first: Mention, second: Mention) -> bool:
    """Brackets hold an abbreviation or an explanation, and a repeat has no words of its own."""
    overlap = first.span.start < second.span.end and second.span.start < first.span.end
    if overlap or first.is_in_brackets != second.is_in_brackets:
        return False
    ours, theirs = _core(first.statement.words), _core(second.statement.words)
    return not (ours <= theirs or theirs <= ours)


def _has_name(mention: Mention) -> bool:
    return _core(mention.effect.name) <= _core(mention.statement.words)


def _core(words: str) -> WordSet:
    return label_grammar().word_set(words, core=True)
