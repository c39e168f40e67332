"""Read how often a reaction occurred, from its row of a table or from its sentence.

A wrong rate is worse than none, so whatever is in doubt gives None.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from labelgap.core.label import Incidence, Label, TableCell
from labelgap.labels.brands import brand_in
from labelgap.labels.formats.figures import GROUP_SIZE
from labelgap.labels.formats.headings import label_phrases
from labelgap.labels.statements.effects import EffectSpan

_NUMBER = r"((?:< ?)?\d{1,3}(?:\.\d{1,3})?)"
_PERCENT = re.compile(rf"(?<![\d.]){_NUMBER} ?%")
_COUNT_AND_PERCENT = re.compile(rf"[\d,/]+ ?\({_NUMBER}\)")
_BARE = re.compile(rf"{_NUMBER}(?:[*†‡§¶]+| [a-z])?")
_IN_PERCENT = re.compile(r"(?i)(?<![\d ]) *%|^%|\d +% |percent(?!ile)")
_COUNTS = re.compile(r"(?i)\b(?:n|no\.?|number) ?\(%")
_PLACEBO = re.compile(r"(?i)\b(?:placebo|vehicle|sham)\b(?!.controlled)")
_POOLED = re.compile(r"(?i)\b(?:any|all(?! grades)|total|overall|combined)\b")
_COMBINED = re.compile(r"(?i)\+|\b(?:plus|with|and) [a-z]")
_BRACKET = re.compile(r" ?\(([^()]{2,120})\)")
_AGAINST = re.compile(r"\b(?:vs|versus|compared|and)\b|[,;]")
# A threshold, a range, or figures that are paired with their groups only by order.
_NO_RATE = re.compile(
    r"[≥>≤]|% ?(?:to|-|–) ?\d|\d ?(?:to|-|–) ?[\d.]+ ?%"
    r"|at least|or more|(?:more|greater|less) than|respectively"
)
_WORD = re.compile(r"[a-z]+")


class _Rate(NamedTuple):
    # As the label writes it: "6.9", "<1".
    written: str

    @property
    def percent(self) -> float:
        return float(self.written.lstrip("< "))


def gives_rates(lead: str) -> bool:
    """False for a table of, say, only those who stopped the drug. Grades have columns of their own."""
    return not _phrases("partial rate").search(re.sub(r"(?i)grades? 3", "", lead))


def in_row(cells: Sequence[TableCell], lead: str, label: Label) -> Incidence | None:
    """From a row's cells. `lead` is what stands above its table, which may give the unit."""
    if not gives_rates(lead):
        return None
    rates = [
        (c.header, _rate(c, lead)) for c in cells if not _phrases("no rate", r"(?![a-z])").search(c.header)
    ]
    placebos = [at for at, (header, _) in enumerate(rates) if _PLACEBO.search(header)]
    # Several trials side by side have no one rate.
    if len(placebos) > 1:
        return None
    names = _names(label)
    others = [(header, rate) for at, (header, rate) in enumerate(rates) if at not in placebos]
    own = [pair for pair in others if names & {*_WORD.findall(pair[0].lower())}]
    own = own or [
        pair for pair in others if {*_WORD.findall(pair[0].lower())} <= {*label_phrases("dose column")}
    ]
    alone = [pair for pair in own if not _COMBINED.search(pair[0])]
    pooled = [pair for pair in own if _POOLED.search(pair[0])]
    drug = [rate for _, rate in (pooled if len(pooled) == 1 else alone or own) if rate]
    compared = [rates[at] for at in placebos] or [pair for pair in others if pair not in own]
    if not drug:
        return None
    header, rate = compared[0] if len(compared) == 1 else ("", None)
    return _incidence(drug, "placebo" if placebos else _group_name(header), rate)


def in_sentence(text: str, effect: EffectSpan, effects: Sequence[EffectSpan]) -> Incidence | None:
    """From "nausea (12%)", "nausea (12% vs 4% with placebo)", or a sentence on that one effect."""
    if _phrases("partial rate").search(text):
        return None
    bracket = _BRACKET.match(text, effect.end)
    if bracket and (only := _PERCENT.fullmatch(bracket[1])):
        return _incidence([_Rate(only[1])], "", None)
    if not bracket and any(other.id != effect.id for other in effects):
        return None
    words = bracket[1] if bracket else text
    figures = list(_PERCENT.finditer(words))
    if len(figures) != 2 or _NO_RATE.search(words) or len(_PLACEBO.findall(words)) != 1:
        return None
    cuts = list(_AGAINST.finditer(words, figures[0].end(), figures[1].start()))
    placebo = _PLACEBO.search(words)
    if not cuts or not placebo or cuts[0].start() < placebo.start() < cuts[-1].start():
        return None
    drug, other = figures if placebo.start() > cuts[-1].start() else reversed(figures)
    return _incidence([_Rate(drug[1])], "placebo", _Rate(other[1]))


def _incidence(drug: list[_Rate], comparator: str, other: _Rate | None) -> Incidence:
    low, high = (pick(drug, key=lambda rate: rate.percent) for pick in (min, max))
    text = (
        f"{high.written}% on the drug"
        if low == high
        else f"{low.written}% to {high.written}% on the drug, by dose or group"
    )
    if not (other and comparator):
        return Incidence(text, high.percent)
    return Incidence(f"{text}; {other.written}% on {comparator}", high.percent, comparator, other.percent)


def _rate(cell: TableCell, lead: str) -> _Rate | None:
    if len(percents := _PERCENT.findall(cell.value)) == 1:
        return _Rate(percents[0])
    units = f"{GROUP_SIZE.sub('', cell.header)}, {lead}"
    bare = _BARE.fullmatch(cell.value)
    # Under "n (%)", a lone figure is a count.
    found = _COUNT_AND_PERCENT.fullmatch(cell.value) if _COUNTS.search(units) and cell.value != "0" else bare
    return _Rate(found[1]) if found and _IN_PERCENT.search(units) and _Rate(found[1]).percent <= 100 else None


def _names(label: Label) -> set[str]:
    """The words by which a table may name the label's drug."""
    named = " ".join([*label.ingredients, brand_in(label.title) or label.title.partition(" ")[0]])
    return {word for word in _WORD.findall(named.lower()) if len(word) > 3}


def _group_name(header: str) -> str:
    """A comparator's header without its size, unit and footnote marks."""
    name = re.sub(r"(?i)\b(?:n ?)?\(%\)|\(%\)|all grades|[%*†‡§¶]", "", GROUP_SIZE.sub("", header))
    return " ".join(name.split())


@cache
def _phrases(kind: str, ending: str = "") -> re.Pattern[str]:
    return re.compile(rf"(?i)\b(?:{'|'.join(map(re.escape, label_phrases(kind)))}){ending}")
