"""Cut a section into sentences, and note for each what its heading, paragraph and list are about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from labelgap.core.label import Section, SectionKind
from labelgap.labels.statements.context import Cue, SentenceContext, find_topics, label_cues
from labelgap.labels.statements.effects import EffectFinder, EffectSpan
from labelgap.labels.statements.named_as import SECTION_DEFAULTS, NamedAs
from labelgap.labels.statements.tables import TableHead, split_row, table_heads
from labelgap.labels.statements.words import Chunk, label_grammar
from labelgap.reading.text.phrases import PhraseMatcher, Tokens
from labelgap.reading.text.sentences import sentences

# A list of reactions can be one very long sentence. Past this many characters it is read in pieces.
_LONGEST = 2_000
_LONGEST_HEADING = 110
_FIGURES = re.compile(r"[\t ][<(]?\d[\d.]*\W{0,4}$")
_AFTER_HEADING = re.compile(r" {0,3}(?:[:–—]|- )")
# "The population was 45% male, 52% Caucasian, and had" goes on to the illness that was treated.
_PARTICIPANTS = re.compile(r"(?i)\d% (?:were )?(?:(?:fe)?male|caucasian|white)\b.{0,200}?\band had\b")
# A table's footnote that goes on to list the events left out of it, in either of its usual wordings.
_AS_ON_PLACEBO = re.compile(
    r"(?i)following \w+,? (?:which|that|for which) [^:]{0,40}"
    r"placebo (?:was )?(?:≥|>=|greater than or equal|equal to or greater)[^:]{0,60}:"
    r"|(?:equal to or less than|less than or equal to|≤) (?:that )?(?:on |of |with )?placebo"
    r"[^:]{0,60}\bincluded?(?: the following)?:"
)
_BULLET = re.compile(r"[•*·▪●◦-]|o ")
# A pointer to another section that is still open: "[see Overdosage".
_REFERENCE = re.compile(r"(?i)[(\[] ?see [^)\]]*$")
# The headings in these sections name a topic, such as "Renal Impairment" or "Dependence", and no harm.
_TOPICAL = frozenset({SectionKind.POPULATIONS, SectionKind.DEPENDENCE})
_ABOUT_THE_DRUG = frozenset({NamedAs.WITHDRAWAL, NamedAs.INTERACTION, NamedAs.OVERDOSE, NamedAs.NEWBORN})


@dataclass(frozen=True)
class LabelSentence:
    """A sentence, a list item or a table's row, with the effects in it. A label is stored as these."""

    section: SectionKind
    section_title: str
    text: str
    effects: list[EffectSpan]
    # What its section, heading or paragraph is about, such as overdose or animals.
    topic: NamedAs
    # What its list is of, if it is under a line that ends in a colon.
    list_of: NamedAs | None
    # Effects in words that the dictionary lacks, as the normaliser understands them.
    guessed: list[EffectSpan] = field(default_factory=list)
    # Set for a row of figures, if the headers of its columns are known.
    table: TableHead | None = None

    # Made on first use: most sentences are never asked about, and their words take much memory.
    @cached_property
    def chunks(self) -> list[Chunk]:
        return label_grammar().chunks(self.text)

    @cached_property
    def context(self) -> SentenceContext:
        return SentenceContext(self.text, self.effects, lists_reactions=self.lists_reactions)

    def named_as(self, start: int, end: int) -> NamedAs:
        """What the effect at these characters is named as, by the sentence's cues and its topic."""
        of_participants = NamedAs.CONDITION if _PARTICIPANTS.search(self.text, 0, start) else None
        local = self.context.named_as(start, end) or of_participants or self.list_of
        if local in (NamedAs.DENIED, NamedAs.IGNORED):
            return local
        if _REFERENCE.search(self.text, max(0, start - _LONGEST_HEADING), start):
            return NamedAs.IGNORED
        if self.topic is not NamedAs.REACTION:
            return self._under_topic(local)
        if self.section in _TOPICAL and (self.is_title or self.is_heading(start, end)):
            return NamedAs.CONDITION if self.section is SectionKind.POPULATIONS else NamedAs.IGNORED
        if _AS_ON_PLACEBO.search(self.text, 0, start + 1):
            return NamedAs.PLACEBO
        # A list of reactions often groups them under a syndrome.
        if local is NamedAs.SIGN and self.section is SectionKind.ADVERSE_REACTIONS:
            return NamedAs.REACTION
        return local or NamedAs.REACTION

    def _under_topic(self, local: NamedAs | None) -> NamedAs:
        # "Risk factors include abrupt withdrawal of alcohol" is not about stopping this drug.
        if local in (NamedAs.CONDITION, NamedAs.HISTORY, NamedAs.PASSING) and self.topic in _ABOUT_THE_DRUG:
            return local
        # "Do not take it if you are allergic. Signs of an allergic reaction include ..."
        if local is NamedAs.SIGN and self.topic is NamedAs.HISTORY:
            return local
        return NamedAs.IGNORED if self.is_title and self.section is SectionKind.DEPENDENCE else self.topic

    @property
    def lists_reactions(self) -> bool:
        return self.section is SectionKind.ADVERSE_REACTIONS and self.is_list

    @property
    def items(self) -> list[Chunk]:
        """The chunks that may each be a reaction: all of a list's, or else those between two effects."""
        if len(self.effects) < 2 or self.lists_reactions:
            return self.chunks if self.lists_reactions else []
        alone = [effect for effect in self.effects if self.stands_alone(effect)]
        named = [any(e.start < c.span[1] and c.span[0] < e.end for e in alone) for c in self.chunks]
        return [chunk for at, chunk in enumerate(self.chunks[1:-1]) if named[at] and named[at + 2]]

    @property
    def is_table_header(self) -> bool:
        return self.text.count("\t") > 1 and not split_row(self.text)[1]

    @property
    def is_title(self) -> bool:
        return self.section_title.endswith(self.text)

    @cached_property
    def is_list(self) -> bool:
        """Whether this is a table's row, a list of effects, or an item under the line that opens one."""
        short = len(self.chunks) <= 3 and not self.text.endswith((".", ":"))
        row = short and (self.list_of is not None or _FIGURES.search(self.text[-20:]) is not None)
        items = sum(map(self.stands_alone, self.effects))
        return row or (items >= 2 and len(self.effects) > 2 and 3 * items >= len(self.chunks))

    def stands_alone(self, effect: EffectSpan) -> bool:
        """Whether the effect fills its chunk, as it does not in running text."""
        chunk = next((c for c in self.chunks if c.span[0] < effect.end and effect.start < c.span[1]), None)
        # A lone letter is the mark of a footnote.
        words = (word for word in chunk.core if word.end - word.start > 1) if chunk else ()
        return chunk is not None and all(effect.start <= word.start < effect.end for word in words)

    def is_list_item(self, effect: EffectSpan) -> bool:
        return self.is_list and self.stands_alone(effect)

    def is_among_others(self, effect: EffectSpan) -> bool:
        """Whether it is in a run of effects within running text: "stridor, shock, hypotension"."""
        return self.stands_alone(effect) and sum(map(self.stands_alone, self.effects)) >= 4

    def is_heading(self, start: int, end: int) -> bool:
        """Whether these characters head the rest of the sentence: "Schizophrenia: nausea, tremor"."""
        return start == 0 and _AFTER_HEADING.match(self.text, end) is not None

    def is_body_system(self, effect: EffectSpan) -> bool:
        """Whether it is a heading such as "Eye disorders", under which reactions are sorted."""
        plural = self.text[effect.start : effect.end].lower().endswith("disorders")
        heads = effect.start == 0 or _AFTER_HEADING.match(self.text, effect.end) is not None
        return plural and heads and self.section is SectionKind.ADVERSE_REACTIONS


def read_section(section: Section, finder: EffectFinder) -> Iterator[LabelSentence]:
    """A section's sentences. Its title comes first, since "5.4 Cataracts" is a warning in itself."""
    default = SECTION_DEFAULTS[section.kind]
    by_title = _heading_topic(label_cues().heading, section.title.partition(" > ")[2] or section.title)
    topic = section_topic = by_title if by_title and default is NamedAs.REACTION else default
    list_of: NamedAs | None = None
    first_item = ""
    lines = [line.strip() for line in section.text.split("\n") if line.strip()]
    yield from _read_line(section, section.title.rpartition(" > ")[2], finder, topic, None)
    heads = table_heads(lines)
    for at, (previous, line) in enumerate(zip(["", *lines], lines, strict=False)):
        if section.kind is SectionKind.PATIENT_TEXT and _is_leaflet_heading(line):
            topic, list_of = _heading_topic(label_cues().question, line) or section_topic, None
        elif topic is NamedAs.ILLNESS is not section_topic and line.startswith("Do not "):
            topic = NamedAs.HISTORY
        if previous.endswith(":"):
            first_item = line
        if not _continues_list(first_item, line):
            list_of = None
        read = list(_read_line(section, line, finder, topic, list_of))
        yield from (replace(row, table=heads[at]) for row in read) if at in heads else read
        if line.endswith(":"):
            list_of = _list_opened_by(read[-1])


def _read_line(
    section: Section, line: str, finder: EffectFinder, default: NamedAs, list_of: NamedAs | None
) -> Iterator[LabelSentence]:
    """The sentences of one paragraph. A topic that one of them brings up lasts until another does."""
    topic = default
    for text in _split_sentences(line):
        tokens = Tokens.of(text)
        sentence = LabelSentence(section.kind, section.title, text, finder.find(text, tokens), topic, list_of)
        topic = _new_topic(sentence, tokens, default) or topic
        yield sentence if topic is sentence.topic else replace(sentence, topic=topic)


def _new_topic(sentence: LabelSentence, tokens: Tokens, default: NamedAs) -> NamedAs | None:
    """The topic that a sentence brings up, if any. Of people and animals, the first named wins."""
    cues = find_topics(label_cues().topic, tokens)
    found = [topic for at, topic in cues if topic is NamedAs.REACTION or not _is_in_list(sentence, at)]
    if NamedAs.ANIMAL in found and found[0] is not NamedAs.REACTION:
        return NamedAs.ANIMAL
    special = [topic for topic in found if topic not in (NamedAs.REACTION, NamedAs.ANIMAL)]
    if special and default is NamedAs.REACTION:
        return special[0]
    return default if found else None


def _is_in_list(sentence: LabelSentence, at: int) -> bool:
    """Whether the cue at this character is within one item of a list: "fever, withdrawal syndrome"."""
    effect = next((effect for effect in sentence.effects if effect.start <= at < effect.end), None)
    if effect is None:
        return sentence.lists_reactions and sum(effect.end <= at for effect in sentence.effects) >= 2
    if not (sentence.lists_reactions or sentence.is_list_item(effect)):
        return False
    return not any(
        0 <= p.start - effect.end <= 2 for p in label_cues().examples.find(sentence.context.tokens)
    )


def _heading_topic(matcher: PhraseMatcher[Cue], heading: str) -> NamedAs | None:
    found = [topic for _, topic in find_topics(matcher, Tokens.of(heading))]
    return found[-1] if found else None


def _list_opened_by(sentence: LabelSentence) -> NamedAs:
    """What the list under a sentence that ends in a colon is of."""
    end = len(sentence.text) - 1
    named_as = sentence.named_as(end, end)
    # "Reactions in patients with asthma:" opens a list of reactions, not of more illnesses.
    ends_in_effect = bool(sentence.effects) and sentence.effects[-1].end >= end - 1
    reactions = ends_in_effect or sentence.section is SectionKind.ADVERSE_REACTIONS
    return NamedAs.REACTION if named_as is NamedAs.CONDITION and reactions else named_as


def _is_leaflet_heading(line: str) -> bool:
    return line.endswith("?") or (line.startswith("Before ") and line.split()[1].istitle())


def _continues_list(first_item: str, line: str) -> bool:
    """Whether a line looks like the first item: bulleted, in lower case, or short and without a full stop."""
    if _BULLET.match(first_item):
        return line.startswith("o ") if first_item.startswith("o ") else _BULLET.match(line) is not None
    if not first_item[:1].isupper():
        return not line[0].isupper() or (line[:2].isupper() and not line.endswith((".", ":")))
    return len(line) <= _LONGEST_HEADING and not line.endswith((".", ":"))


def _split_sentences(line: str) -> Iterator[str]:
    """Like `sentences`, but a long list that it cuts at a comma is joined again, and a row stays whole."""
    if len(line) <= _LONGEST and split_row(line)[1]:
        yield line
        return
    start = None
    for first, last in sentences(line):
        start = first if start is None else start
        if line[last - 1] in ".!?)]" or last == len(line) or last - start > _LONGEST:
            yield line[start:last]
            start = None
