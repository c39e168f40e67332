"""What the tagger says about each word, and how spans are read from it."""

from collections.abc import Callable
from math import log

import numpy as np
from numpy.typing import NDArray

from labelgap.core.document import Reporter
from labelgap.core.mention import Role
from labelgap.reading.tagger.windows import Span, Window, WindowedText
from labelgap.reading.text.pieces import Integers

Scores = NDArray[np.float32]
# Gives a row of scores for each piece of a window.
Network = Callable[[Window], Scores]

ROLES = tuple(Role)
REPORTERS = tuple(Reporter)
OUTSIDE, BEGIN, INSIDE = range(3)
# A link is scored by how well two vectors of MATCH numbers agree, plus a bias for each of PLACEMENTS.
MATCH, PLACEMENTS = 40, 24

# The columns of a row.
EFFECT = slice(0, 3)
NAME = slice(3, 6)
ROLE = slice(6, 11)
REPORTER = slice(11, 15)
WITHDRAWAL, HEARSAY, OWN = 15, 16, 17
SEEKS = slice(18, 18 + MATCH + PLACEMENTS)
OFFERS = slice(SEEKS.stop, SEEKS.stop + MATCH + PLACEMENTS)
COLUMNS = OFFERS.stop
WITHOUT_LINKS = slice(0, SEEKS.start)


def piece_scores(network: Network, layout: WindowedText) -> Scores:
    return np.concatenate([network(window)[window.body :] for window in layout.windows])


def word_scores(pieces: Scores, layout: WindowedText) -> Scores:
    """A row per word: the mean of its pieces' rows."""
    words: Scores = np.add.reduceat(pieces, layout.first_piece)
    words /= layout.piece_count[:, None].astype(np.float32)
    return words


def probabilities(scores: Scores) -> Scores:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Scores = raised / raised.sum(axis=-1, keepdims=True)
    return shares


def spans(scores: Scores, sentence: Integers, threshold: float) -> list[Span]:
    """Runs of words that are inside a span with more than this probability. None crosses a sentence."""
    found: list[Span] = []
    odds = np.logaddexp(scores[:, BEGIN], scores[:, INSIDE]) - scores[:, OUTSIDE]
    for word in (odds > log(threshold / (1 - threshold))).nonzero()[0].tolist():
        follows = found and found[-1][1] == word and sentence[word - 1] == sentence[word]
        if follows and scores[word, INSIDE] > scores[word, BEGIN]:
            found[-1] = (found[-1][0], word + 1)
        else:
            found.append((word, word + 1))
    return found


def span_scores(scores: Scores, words: list[Span]) -> Scores:
    """A row per span: the mean of its words' rows."""
    return np.array([scores[first:after].sum(axis=0) / (after - first) for first, after in words])
