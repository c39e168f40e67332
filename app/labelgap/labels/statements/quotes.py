"""Quote the place where a label names an effect, with its table's headers and its incidence."""

from dataclasses import replace

from labelgap.core.label import Label, Quote
from labelgap.labels.statements import incidence
from labelgap.labels.statements.effects import EffectSpan
from labelgap.labels.statements.sentences import LabelSentence
from labelgap.labels.statements.tables import split_row

# Characters quoted on each side of an effect, when its sentence is longer than that.
_QUOTED = 110


def quote_of(label: Label, sentence: LabelSentence, effect: EffectSpan, *, with_rate: bool) -> Quote:
    """`with_rate` is false where the figures beside an effect are not its rate on the drug."""
    text, head = _excerpt(sentence.text, effect.start, effect.end), sentence.table
    source = label.title, label.version, label.maker, label.date, label.url, label.id
    quote = Quote(text, sentence.section_title, *source)
    if head is None:
        rate = incidence.in_sentence(sentence.text, effect, sentence.effects) if with_rate else None
        return replace(quote, incidence=rate)
    cells = head.cells(sentence.text)
    # In "Bleeding that needed surgery", the figures are not those of all bleeding.
    rate = incidence.in_row(cells, head.lead, label) if with_rate and sentence.stands_alone(effect) else None
    return replace(quote, table=head.title, row=split_row(sentence.text)[0], cells=cells, incidence=rate)


def _excerpt(sentence: str, start: int, end: int) -> str:
    """The words around a span, cut at punctuation or between words, with single spaces."""
    first, last = 0, len(sentence)
    if start > _QUOTED:
        cuts = (sentence.find(pause, start - _QUOTED, start) for pause in ("; ", ": ", ", ", " "))
        first = next((cut + 1 for cut in cuts if cut >= 0), start)
    if last - end > _QUOTED:
        cuts = (sentence.rfind(pause, end, end + _QUOTED) for pause in ("; ", ", ", " "))
        last = next((cut for cut in cuts if cut >= 0), end)
    return " ".join(sentence[first:last].lstrip("•* ").split())
