"""The encoder's examples, each a wording with its concept's id, split into training and held-out sets."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from zlib import crc32

from labelgap.reading.effects.lookup import Lookup
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.effects.wordings import Grammar, Words, words_of
from labelgap_dictionaries.concepts import Concept, load_concepts
from labelgap_training.encoder import sources

LabelledWording = tuple[Words, str]

# Only concepts with this few wordings are held out whole, since an unknown effect is a rare one.
_RARE = 7
_LONGEST_TERM, _LONGEST_PHRASE = 4, 12


@dataclass(frozen=True, slots=True)
class DataSplit:
    concepts: Mapping[str, Concept]
    # The dictionary without what is held out.
    kept: Mapping[str, Concept]
    known: list[LabelledWording]
    # HPO's concepts that the dictionary lacks. They teach the encoder that not everything is one of ours.
    foreign: list[LabelledWording]
    held_wordings: list[LabelledWording]
    held_phrases: list[LabelledWording]
    held_concepts: list[LabelledWording]


def split(data: Path) -> DataSplit:
    concepts, grammar = load_concepts(), Grammar()
    kept = {id_: _thinned(concept) for id_, concept in concepts.items() if not _held_whole(concept)}
    lookup, corpora = Lookup(Vocabulary(concepts), grammar), data / "corpora"
    terms = list(_examples(sources.hpo(), lookup))
    phrases = [e for e in _examples(sources.psytar(corpora), lookup) if e[1] in kept]
    mentions = list(_examples(sources.bc5cdr(corpora), lookup))
    ours = Lookup(Vocabulary(kept), grammar).entries
    held = sorted(set(lookup.entries) - set(ours))
    held_phrases = [example for example in phrases if _is_drawn(" ".join(example[0]), 4)]
    # A held-out wording must not come back from another source, in another order.
    barred = {grammar.bag(words) for words, _ in held + held_phrases}
    more = [e for e in terms + phrases + mentions if e[1] in kept and grammar.bag(e[0]) not in barred]
    return DataSplit(
        concepts=concepts,
        kept=kept,
        known=sorted({*ours, *more}),
        foreign=_with_synonyms([e for e in terms if e[1] not in concepts and len(e[0]) <= _LONGEST_TERM]),
        held_wordings=[example for example in held if example[1] in kept],
        held_phrases=held_phrases,
        held_concepts=[example for example in held if example[1] not in kept],
    )


def _examples(groups: Iterable[sources.SynonymGroup], lookup: Lookup) -> Iterator[LabelledWording]:
    """Yields each phrase that the dictionary lacks, with our concept for its group or else the source's."""
    for group in groups:
        votes = Counter(filter(None, (lookup.find(words_of(name)) for name in group.names)))
        id_, count = next(iter(votes.most_common(1)), (f"other:{group.id}", 0))
        if count >= 0.9 * votes.total():
            phrases = sorted(set(map(words_of, group.phrases)))
            yield from ((w, id_) for w in phrases if 0 < len(w) <= _LONGEST_PHRASE and not lookup.find(w))


def _with_synonyms(examples: list[LabelledWording]) -> list[LabelledWording]:
    counts = Counter(id_ for _, id_ in examples)
    return [example for example in examples if counts[example[1]] > 1]


def _held_whole(concept: Concept) -> bool:
    return (
        len(concept.wordings) <= _RARE
        and not concept.flags & {"vague", "variant"}
        and _is_drawn(concept.id, 16)
    )


def _thinned(concept: Concept) -> Concept:
    return replace(
        concept, wordings=tuple(w for w in concept.wordings if w == concept.name or not _is_drawn(w, 14))
    )


def _is_drawn(text: str, one_in: int) -> bool:
    """Picks one text in `one_in` by its hash, so that the same ones stay held out as the dictionary grows."""
    return crc32(text.encode()) % one_in == 0
