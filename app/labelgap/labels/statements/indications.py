"""What a label says that the drug is for."""

from collections.abc import Iterator, Sequence

from labelgap.labels.statements.context import Cues
from labelgap.labels.statements.sentences import LabelSentence
from labelgap.reading.text.phrases import Phrase

# Many drugs are given to prevent it, and a report of it must never be set aside as the illness.
_NEVER_TREATED = "death"


def treated(passages: Sequence[LabelSentence], cues: Cues) -> frozenset[str]:
    """The concepts that these passages of the indications name as aims, not as signs or risk factors."""
    found: set[str] = set()
    opened = False
    for passage in passages:
        said = cues.aims.find(passage.context.tokens)
        # The items of a list go with the sentence that opens it.
        opened = opened and (passage.lead is not None or len(passage.members) <= 2)
        found.update(_aims(passage, said, opened or passage.is_title))
        if said:
            kinds = [cue.value for cue in said if cue.value != "whom"]
            opened = kinds[-1:] == ["treats"]
    return frozenset(found - {_NEVER_TREATED})


def _aims(passage: LabelSentence, said: Sequence[Phrase[str]], opened: bool) -> Iterator[str]:
    named = False
    for term in passage.terms:
        kinds = [cue.value for cue in said if cue.start < term.start]
        bystander = kinds[-1:] == ["whom"] and named
        if (opened or "treats" in kinds) and "aside" not in kinds and not bystander:
            named = named or kinds[-1:] != ["whom"]
            yield term.id
