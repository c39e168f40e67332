"""Parse a sentence, and find the shortest dependency path from an effect to a drug."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from labelgap.reading.relations.pairs import Pair, Span

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Token

# Words and arrows in turn. A word is (word, tag, general tag), and at either end of the path also its entity
# type. An arrow is (direction,), or (direction, preposition) where a preposition makes the link.
DependencyPath = tuple[tuple[str, ...], ...]

_GENERAL_TAGS = {"NN": "Noun", "VB": "Verb", "JJ": "Adjective", "RB": "Adverb"}


class PathFinder:
    def __init__(self, parser: "Language") -> None:
        self._parser = parser

    def paths(self, pairs: Sequence[tuple[str, Pair]]) -> list[DependencyPath]:
        """Returns the path of each (text, pair). A sentence is parsed once, however many pairs it has."""
        sentences = [text[slice(*pair.sentence)] for text, pair in pairs]
        distinct = list(dict.fromkeys(sentences))
        parses = dict(zip(distinct, self._parser.pipe(map(self._one_sentence, distinct)), strict=True))
        return [_path(parses[sentence], pair) for sentence, (_, pair) in zip(sentences, pairs, strict=True)]

    def _one_sentence(self, sentence: str) -> "Doc":
        """Tokenises a text as one sentence. The parser might otherwise make unconnected trees."""
        tokens = self._parser.make_doc(sentence)
        for token in tokens[1:]:
            token.is_sent_start = False
        return tokens


def _path(parse: "Doc", pair: Pair) -> DependencyPath:
    ends = (pair.effect, (pair.name.start, pair.name.end))
    up, down = (list(_ancestry(_head_word(parse, span, pair.sentence[0]))) for span in ends)
    while len(up) > 1 and len(down) > 1 and up[-2][0] == down[-2][0]:
        up.pop()
        down.pop()
    steps = [step for word, link in up[:-1] for step in (_classes(word), ("->", *link))]
    steps.append(_classes(up[-1][0]))
    steps += [step for word, link in reversed(down[:-1]) for step in (("<-", *link), _classes(word))]
    steps[-1] = (*steps[-1], "Treatment")
    steps[0] = (*steps[0][:3], "Event")
    return tuple(steps)


def _head_word(parse: "Doc", span: Span, offset: int) -> "Token":
    words = parse.char_span(span[0] - offset, min(span[1] - offset, len(parse.text)), alignment_mode="expand")
    return (words or parse[:]).root


def _ancestry(word: "Token") -> Iterator[tuple["Token", tuple[str, ...]]]:
    """From a word up to the root, each with the preposition that links it to the next, if one does.

    As in Stanford's collapsed dependencies, which the paper used, a preposition is a link and not a word,
    and every member of a list of nouns hangs where the first one does.
    """
    while word.head != word:
        first = word
        while first.dep_ == "conj" and first.tag_.startswith("NN") and first.head.head != first.head:
            first = first.head
        above = first.head
        is_link = above.dep_ in ("prep", "agent") and above.head != above
        yield word, (above.lower_,) if is_link else ()
        word = above.head if is_link else above
    yield word, ()


def _classes(word: "Token") -> tuple[str, ...]:
    return word.lower_, word.tag_, _GENERAL_TAGS.get(word.tag_[:2], word.tag_[:2])
