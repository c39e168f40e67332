"""What a reader is given (`Text`) and what it finds there (`Reading`): drug names and mentions of effects."""

from bisect import bisect_right
from dataclasses import dataclass
from enum import StrEnum

from labelgap.core.document import Reporter


class Role(StrEnum):
    """What a text says about an effect."""

    ADVERSE = "adverse"
    INDICATION = "indication"
    NEGATED = "negated"
    HYPOTHETICAL = "hypothetical"
    UNRELATED = "unrelated"


class Answer(StrEnum):
    """Whether some words are a harm that a person had from one drug, or else why not."""

    HARM = "harm"
    ANIMAL = "animal"
    COMPARATOR = "no more than the comparator"
    ILLNESS = "illness"
    WANTED = "wanted effect"
    OTHER_CAUSE = "another cause"
    DENIED = "denied"
    HYPOTHETICAL = "hypothetical"
    PASSED_ON = "passed on"
    NOT_AN_EFFECT = "not an effect"


@dataclass(frozen=True, slots=True)
class Text:
    """A text to read, with the drug and the condition that it is known to be about, if any."""

    text: str
    # A drug key, or the name in lower case when the tables lack it.
    drug: str | None = None
    condition: str | None = None
    # When the text is about several drugs, the key of each. `drug` then stands for them all.
    listed: tuple[str, ...] = ()
    # If there are any, effects are looked for only in these spans, which are in order and apart.
    focus: tuple[tuple[int, int], ...] = ()

    def in_focus(self, place: int) -> bool:
        before = bisect_right(self.focus, place, key=lambda span: span[0])
        return not self.focus or (before > 0 and place < self.focus[before - 1][1])


@dataclass(frozen=True, slots=True)
class DrugName:
    """A drug named in a text. `drug` is its key, or the words in lower case when the tables lack it."""

    start: int
    end: int
    drug: str


@dataclass(frozen=True, slots=True)
class Mention:
    """Words that name an effect. An effect blamed on two drugs is two mentions with the same span."""

    start: int
    end: int
    role: Role
    drug: str | None
    reporter: Reporter
    # How sure the reader is of the role, from 0 to 1. For a harm with an `answer`, it is a calibrated chance.
    confidence: float = 1.0
    withdrawal: bool = False
    # The span of the words that decided the role, when a cue did.
    cue: tuple[int, int] | None = None
    dose: str | None = None
    onset: str | None = None
    # Dechallenge: it got better when the drug was stopped. Rechallenge: it came back on restarting.
    dechallenge: bool = False
    rechallenge: bool = False
    # What the second reader said, if it was asked about these words and this drug.
    answer: Answer | None = None


@dataclass(frozen=True, slots=True)
class Reading:
    """The drug names and mentions found in one text, in order. The spans are not yet mapped to effects."""

    reporter: Reporter
    drugs: tuple[DrugName, ...]
    mentions: tuple[Mention, ...]


@dataclass(frozen=True, slots=True)
class Effect:
    """The effect that some words name. If the dictionary lacks it, its id is "words:<the folded words>"."""

    id: str
    name: str
    system: str | None = None
    serious: bool = False

    @property
    def known(self) -> bool:
        return self.system is not None
