"""Find the effects that one label states and another doesn't, and those that moved to a stronger section."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from operator import attrgetter

from rapidfuzz import fuzz

from labelgap.labels.diff.stated import LabelMentions, Mention
from labelgap.labels.diff.wordings import distinct_forms, near_synonyms, supported_names
from labelgap.labels.statements.named_as import NamedAs
from labelgap.labels.statements.reader import LabelStatements
from labelgap.labels.statements.words import label_grammar
from labelgap.labels.verdict.closeness import Closeness, EffectGraph
from labelgap.reading.effects.normaliser import Normaliser
from labelgap.reading.effects.vocabulary import Vocabulary

# Two quotes this alike, of 100, are one sentence, whatever the reading of each.
_SAME_SENTENCE = 85
# The least similarity, by the encoder, for a term that went and one that came to be one effect reworded.
_REWORDED = 0.8
# A label that names an effect only so has not spoken of it.
_NO_MENTION = frozenset({NamedAs.DENIED, NamedAs.ANIMAL, NamedAs.HISTORY, NamedAs.PASSING})


@dataclass(frozen=True, slots=True)
class Difference:
    mention: Mention
    # What the other label says of this effect or of the nearest, if anything.
    other: Mention | None = None


@dataclass(frozen=True, slots=True)
class Differences:
    added: list[Difference]
    removed: list[Difference]
    moved: list[Difference]
    # New too, but only named in passing, or perhaps an old effect in other words.
    minor: list[Difference]


class Comparer:
    def __init__(self, vocabulary: Vocabulary, normaliser: Normaliser) -> None:
        self._vocabulary, self._normaliser = vocabulary, normaliser
        self._graph = EffectGraph(vocabulary)

    def compare(self, older: LabelStatements, newer: LabelStatements) -> Differences:
        """Each list has the strongest sections first, and in them the serious effects."""
        old, new = LabelMentions(older, self._vocabulary), LabelMentions(newer, self._vocabulary)
        came, went = list(self._only_in(new, old)), list(self._only_in(old, new))
        treated = older.treated | newer.treated
        widened = list(self._now_on_treatment(old, new))
        # Harm to an exposed infant is no warning to those who take the drug, so for them the effect is new.
        came_from_infants = [each.mention for each in widened if each.other and each.other.is_of_infants]
        added, minor = self._sifted([*came, *came_from_infants], old, went, treated)
        removed, _ = self._sifted(went, new, came, treated)
        moves = {each.mention.effect.id: each for each in (*widened, *self._moved(old, new))}
        shown = {difference.mention.effect.id for difference in (*added, *minor)}
        moved = [each for id_, each in moves.items() if id_ not in shown and self._is_specific(each.mention)]
        added = [replace(each, mention=form) for each in added for form in distinct_forms(each.mention, new)]
        return Differences(*(_in_order(self._named(rows)) for rows in (added, removed, moved, minor)))

    def _named(self, rows: list[Difference]) -> list[Difference]:
        mentions = supported_names([row.mention for row in rows], self._normaliser)
        return [replace(row, mention=mention) for row, mention in zip(rows, mentions, strict=True)]

    def _only_in(self, one: LabelMentions, other: LabelMentions) -> Iterator[Mention]:
        """The best mention of each harm that `other` names nowhere as one."""
        for id_ in one.by_effect:
            theirs = self._same(id_, other)
            if not any(mention.is_harm for mention in theirs):
                changed = [m for m in one.harms(id_) if not any(_same_sentence(m, each) for each in theirs)]
                if (best := _best(changed)) and not _is_worded_in(best, other):
                    yield best
        for mention in {m.effect.id: m for m in one.own_words if m.is_harm}.values():
            words = label_grammar().word_set(mention.statement.words, core=True)
            if not words <= other.words and not self._normaliser.is_everyday(mention.effect):
                yield mention

    def _now_on_treatment(self, old: LabelMentions, new: LabelMentions) -> Iterator[Difference]:
        """Newly listed reactions that were known only at one site, on stopping the drug or in infants."""
        for id_ in new.by_effect:
            before = [mention for mention in self._same(id_, old) if mention.is_harm]
            if before and not any(mention.is_reaction for mention in before):
                listed = (m for m in new.harms(id_) if m.is_reaction and m.is_in_table_or_list)
                best = _best(listed)
                if best and best.is_stated and not any(_same_sentence(best, each) for each in before):
                    yield Difference(best, max(before, key=lambda m: (not m.is_of_infants, m.weight)))

    def _sifted(
        self, mentions: list[Mention], other: LabelMentions, replaced: list[Mention], treated: set[str]
    ) -> tuple[list[Difference], list[Difference]]:
        """Splits a label's own harms into real differences and minor ones. `replaced` are the other's own."""
        real: list[Difference] = []
        minor: list[Difference] = []
        twins = self._twins(mentions, replaced)
        for mention in _one_per_item(mentions):
            id_ = mention.effect.id
            named = _best(m for m in self._same(id_, other) if m.statement.named_as not in _NO_MENTION)
            # Running text sums up what the other label has in detail, or uses a symptom to describe a harm.
            alike = named if named and named.strength else self._narrower(id_, other)
            reworded = _best(near_synonyms(mention, other)) or twins.get(id_)
            cover = reworded or (None if mention.is_prominent else alike)
            if not self._is_specific(mention):
                continue
            if mention.is_stated and not cover and not _names_illness(mention, treated):
                real.append(Difference(mention, named))
            elif mention.is_stated or not named:
                minor.append(Difference(mention, cover or named))
        return real, minor

    def _is_specific(self, mention: Mention) -> bool:
        effect = mention.effect
        return not (self._vocabulary.has_flag(effect.id, "vague") or effect.system == "circumstances")

    def _twins(self, mentions: list[Mention], replaced: list[Mention]) -> dict[str, Mention]:
        """For each effect that only took the place of one in like words, that one."""
        if not (mentions and replaced):
            return {}
        ours, theirs = (
            self._normaliser.vectors([mention.statement.words.lower() for mention in side])
            for side in (mentions, replaced)
        )
        twins = {}
        for mention, alike in zip(mentions, ours @ theirs.T, strict=True):
            twin = replaced[int(alike.argmax())]
            if alike.max() >= _REWORDED and not self._opposed(mention, twin):
                twins[mention.effect.id] = twin
        return twins

    def _opposed(self, first: Mention, second: Mention) -> bool:
        both_known = all(each.effect.id in self._vocabulary.concepts for each in (first, second))
        return both_known and self._graph.opposed(first.effect.id, second.effect.id)

    def _moved(self, old: LabelMentions, new: LabelMentions) -> Iterator[Difference]:
        for id_ in new.by_effect:
            now = _best(filter(_is_stressed, new.harms(id_)))
            before = self._same(id_, old)
            was = _best(m for m in before if m.is_harm)
            if not (now and was):
                continue
            # In a warning's running text, an earlier mention in any role means that it was there already.
            rivals = [m for m in before if m.is_harm or not now.is_prominent] + near_synonyms(now, old)
            if all(m.strength < now.strength and not _same_sentence(m, now) for m in rivals):
                yield Difference(now, was)

    def _same(self, effect_id: str, label: LabelMentions) -> list[Mention]:
        """A label's mentions of an effect, at any body site, intensity or timing."""
        near = self._near(effect_id, Closeness.SAME, Closeness.VARIANT)
        return [mention for id_ in near for mention in label.by_effect.get(id_, ())]

    def _narrower(self, effect_id: str, label: LabelMentions) -> Mention | None:
        return _best(m for id_ in self._near(effect_id, Closeness.NARROWER) for m in label.harms(id_))

    def _near(self, effect_id: str, *wanted: Closeness) -> list[str]:
        near = self._graph.near(effect_id) if effect_id in self._vocabulary.concepts else {}
        return [id_ for id_, closeness in near.items() if closeness in wanted]


def _best(mentions: Iterable[Mention]) -> Mention | None:
    return max(mentions, key=attrgetter("weight"), default=None)


def _is_worded_in(mention: Mention, other: LabelMentions) -> bool:
    """Whether the other label has these very words as a reaction, though not read as this effect."""
    found = other.statements.with_words(mention.statement.words)
    return found is not None and found.named_as is NamedAs.REACTION


def _same_sentence(first: Mention, second: Mention) -> bool:
    """Whether both are in one piece of running text. A bare term is the same in any list."""
    texts = [mention.statement.quote.text.lower() for mention in (first, second)]
    return min(len(text.split()) for text in texts) > 5 and fuzz.ratio(*texts) >= _SAME_SENTENCE


def _is_stressed(mention: Mention) -> bool:
    """A warning's text names many symptoms. It warns only of what it is headed by, and of what is serious."""
    return mention.is_stated and mention.is_reaction and (mention.is_prominent or mention.effect.serious)


def _names_illness(mention: Mention, treated: set[str]) -> bool:
    """Whether it names what the drug is for, as a trial's description and a table's header do."""
    is_heading = mention.sentence.is_title and mention.is_prominent
    return mention.effect.id in treated and not (is_heading or mention.is_in_table_or_list)


def _one_per_item(mentions: list[Mention]) -> list[Mention]:
    """An item that holds a new effect is that effect, under the item's fuller name: "zonular dehiscence"."""
    kept = {mention.effect.id: mention for mention in mentions}
    for item in (mention for mention in mentions if not mention.effect.known):
        beside = (m for m in mentions if m.effect.known and m.sentence is item.sentence)
        if held := next(
            (m for m in beside if item.span.start < m.span.end and m.span.start < item.span.end), None
        ):
            kept[held.effect.id] = replace(item, effect=replace(held.effect, name=item.effect.name))
            del kept[item.effect.id]
    return list(kept.values())


def _in_order(differences: Iterable[Difference]) -> list[Difference]:
    def place(difference: Difference) -> tuple[int, bool, str]:
        mention = difference.mention
        return -mention.strength, not mention.effect.serious, mention.effect.name.lower()

    return sorted(differences, key=place)
