"""A label's sentences, each with what its headings and the text before it say of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from labelgap.core.label import Section, SectionKind
from labelgap.labels.statements.context import Context, Cue, Cues, announced
from labelgap.labels.statements.phrasing import Member, Phrasing
from labelgap.labels.statements.standing import OF_SECTION, Standing
from labelgap.labels.statements.terms import Term, TermFinder
from labelgap.reading.text.phrases import PhraseMatcher, Tokens
from labelgap.reading.text.sentences import sentences

# A list of reactions can be one very long sentence. Past this it is read in pieces.
_LONGEST = 2_000
_LONGEST_HEADING = 110
_FIGURES = re.compile(r"[\t ][<(]?\d[\d.]*\W{0,4}$")
_AFTER_HEADING = re.compile(r" {0,3}(?:[:–—]|- )")
# "The population was 45% male, 52% Caucasian, and had" goes on to the illness that was treated.
_PARTICIPANTS = re.compile(
    r"\d% (?:were )?(?:(?:fe)?male|caucasian|white)\b.{0,200}?\band had\b", re.IGNORECASE
)
_BULLET = re.compile(r"[•*·▪●◦-]")


@dataclass(frozen=True)
class LabelSentence:
    """A sentence, a list item or a table's row."""

    section: Section
    text: str
    terms: list[Term]
    # What its section, heading or topic makes of any effect in it.
    setting: Standing
    # What the line that opens its list makes of it.
    lead: Standing | None
    phrasing: Phrasing
    cues: Cues

    # Most passages are never asked about, and their words would take most of a label's memory.
    @cached_property
    def members(self) -> list[Member]:
        return self.phrasing.members(self.text)

    @cached_property
    def context(self) -> Context:
        return Context(self.cues, Tokens.of(self.text), self.terms)

    def standing(self, start: int, end: int) -> Standing:
        local = self.context.standing(start, end) or self._of_participants(start) or self.lead
        if local in (Standing.DENIED, Standing.IGNORED):
            return local
        if self.setting is not Standing.REACTION:
            # "Risk factors include abrupt withdrawal of alcohol" is not about stopping this drug.
            risk = local is Standing.CONDITION and self.setting is Standing.WITHDRAWAL
            return Standing.CONDITION if risk else self.setting
        if self.section.kind is SectionKind.POPULATIONS and (self.is_title or self.is_heading(start, end)):
            return Standing.CONDITION
        # A list of reactions often groups them under a syndrome.
        if local is Standing.SIGN and self.section.kind is SectionKind.ADVERSE_REACTIONS:
            return Standing.REACTION
        return local or Standing.REACTION

    def _of_participants(self, start: int) -> Standing | None:
        return Standing.CONDITION if _PARTICIPANTS.search(self.text, 0, start) else None

    @property
    def is_title(self) -> bool:
        return self.section.title.endswith(self.text)

    @cached_property
    def is_listing(self) -> bool:
        """Whether this is a table's row, a list of effects, or an item under the line that opens one."""
        short = len(self.members) <= 3 and not self.text.endswith((".", ":"))
        row = short and (self.lead is not None or _FIGURES.search(self.text[-20:]) is not None)
        items = sum(map(self.is_item, self.terms))
        return row or (items >= 2 and len(self.terms) > 2 and 3 * items >= len(self.members))

    def is_item(self, term: Term) -> bool:
        """Whether the effect stands by itself between marks, not in running text."""
        member = next((m for m in self.members if m.span[0] < term.end and term.start < m.span[1]), None)
        return member is not None and all(term.start <= word.start < term.end for word in member.core)

    def is_heading(self, start: int, end: int) -> bool:
        """Whether these characters head the passage: "Schizophrenia: nausea, tremor"."""
        return start == 0 and _AFTER_HEADING.match(self.text, end) is not None

    def is_body_system(self, term: Term) -> bool:
        """Tables and lists sort their reactions under "Eye disorders" and the like."""
        plural = self.text[term.start : term.end].lower().endswith("disorders")
        heads = term.start == 0 or _AFTER_HEADING.match(self.text, term.end) is not None
        return plural and heads and self.section.kind is SectionKind.ADVERSE_REACTIONS


class SentenceReader:
    def __init__(self, phrasing: Phrasing, finder: TermFinder, cues: Cues) -> None:
        self._phrasing = phrasing
        self._finder = finder
        self._cues = cues

    def passages(self, section: Section) -> Iterator[LabelSentence]:
        """The section's own title comes first: "5.4 Cataracts" is a warning in itself."""
        base = part = self._of_title(section)
        lead: Standing | None = None
        opener = ""
        lines = [line.strip() for line in section.text.split("\n") if line.strip()]
        yield from self._line(section, section.title.rpartition(" > ")[2], base, None)
        for previous, line in zip(["", *lines], lines, strict=False):
            if section.kind is SectionKind.PATIENT_TEXT and _is_question(line):
                part, lead = _last(self._cues.question, line) or base, None
            if previous.endswith(":"):
                opener = line
            if not _continues_list(opener, line):
                lead = None
            read = list(self._line(section, line, part, lead))
            yield from read
            if line.endswith(":"):
                lead = _opened(read[-1])

    def _line(
        self, section: Section, line: str, base: Standing, lead: Standing | None
    ) -> Iterator[LabelSentence]:
        """A topic lasts to the end of its paragraph."""
        setting = base
        for text in _sentences(line):
            tokens = Tokens.of(text)
            terms = self._finder.find(text, tokens, self._phrasing.members(text))
            passage = LabelSentence(section, text, terms, setting, lead, self._phrasing, self._cues)
            setting = self._of_topic(passage, tokens, base) or setting
            yield passage if setting is passage.setting else replace(passage, setting=setting)

    def _of_title(self, section: Section) -> Standing:
        standing = OF_SECTION[section.kind]
        found = _last(self._cues.heading, section.title.partition(" > ")[2] or section.title)
        return found if found and standing is Standing.REACTION else standing

    def _of_topic(self, passage: LabelSentence, tokens: Tokens, base: Standing) -> Standing | None:
        """A sentence that names both people and animals is about whichever it names first."""
        cues = announced(self._cues.topic, tokens)
        found = [
            standing
            for place, standing in cues
            if standing is Standing.REACTION or not self._is_one_of_many(passage, place)
        ]
        if Standing.ANIMAL in found and found[0] is not Standing.REACTION:
            return Standing.ANIMAL
        special = [standing for standing in found if standing not in (Standing.REACTION, Standing.ANIMAL)]
        if special and base is Standing.REACTION:
            return special[0]
        return base if found else None

    def _is_one_of_many(self, passage: LabelSentence, place: int) -> bool:
        """Whether a cue is itself a reaction in a list: "fever, withdrawal syndrome, chills"."""
        term = next((term for term in passage.terms if term.start <= place < term.end), None)
        if term is None or not (passage.is_listing and passage.is_item(term)):
            return False
        examples = self._cues.examples.find(passage.context.tokens)
        return not any(0 <= example.start - term.end <= 2 for example in examples)


def _last(matcher: PhraseMatcher[Cue], heading: str) -> Standing | None:
    found = [standing for _, standing in announced(matcher, Tokens.of(heading))]
    return found[-1] if found else None


def _opened(passage: LabelSentence) -> Standing:
    """What a line that ends in a colon makes of the list under it."""
    end = len(passage.text) - 1
    standing = passage.standing(end, end)
    # "Reactions in patients with asthma:" opens a list of reactions, not of more illnesses.
    named = bool(passage.terms) and passage.terms[-1].end >= end - 1
    reactions = named or passage.section.kind is SectionKind.ADVERSE_REACTIONS
    return Standing.REACTION if standing is Standing.CONDITION and reactions else standing


def _is_question(line: str) -> bool:
    """A leaflet's heading: a question, or "Before You Start"."""
    return line.endswith("?") or (line.startswith("Before ") and line.split()[1].istitle())


def _continues_list(opener: str, line: str) -> bool:
    """Items look like the first of them: bulleted, in lower case, or short and without a full stop."""
    if _BULLET.match(opener):
        return _BULLET.match(line) is not None
    if not opener[:1].isupper():
        return not line[0].isupper() or (line[:2].isupper() and not line.endswith((".", ":")))
    return len(line) <= _LONGEST_HEADING and not line.endswith((".", ":"))


def _sentences(line: str) -> Iterator[str]:
    """`sentences` cuts a long list at a comma. This joins the pieces again."""
    start = None
    for first, last in sentences(line):
        start = first if start is None else start
        if line[last - 1] in ".!?)]" or last == len(line) or last - start > _LONGEST:
            yield line[start:last]
            start = None
