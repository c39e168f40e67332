"""Which drug an effect belongs to."""

from collections.abc import Sequence

import numpy as np

from labelgap.reading.tagger.tags import MATCH, OFFERS, OWN, SEEKS, Scores
from labelgap.reading.tagger.windows import Span
from labelgap.reading.text.pieces import Integers


def placements(effects: Sequence[Span], names: Sequence[Span], sentence: Integers) -> Integers:
    """For each effect and name, a number for how far the name is, on which side, and if it is nearest."""
    (first, after), (name_first, name_after) = np.array(effects).T[:, :, None], np.array(names).T[:, None, :]
    before = name_first < first
    gap = np.where(before, first - name_after, name_first - after)
    apart = np.abs(sentence[first] - sentence[name_first])
    distance = np.where(apart == 0, np.digitize(gap, (4, 11)), 3 + np.digitize(apart, (2, 5)))
    far = len(sentence)
    least_before = np.where(before, gap, far).min(axis=1, keepdims=True)
    least_after = np.where(before, far, gap).min(axis=1, keepdims=True)
    nearest = gap == np.where(before, least_before, least_after)
    numbers: Integers = distance * 4 + before * 2 + nearest
    return numbers


def name_scores(effects: Scores, names: Scores, placed: Integers) -> Scores:
    """The log odds that each effect belongs to each name."""
    seeks, offers = effects[:, SEEKS], names[:, OFFERS]
    rows, columns = np.indices(placed.shape)
    bias = seeks[rows, MATCH + placed] + offers[columns, MATCH + placed]
    scores: Scores = seeks[:, :MATCH] @ offers[:, :MATCH].T / MATCH**0.5 + bias
    return scores


def drug_chances(
    effects: Scores, by_name: Scores, drugs: Sequence[str], own: str | None
) -> dict[str, Scores]:
    """For each drug, the chance that each effect belongs to it. `drugs` has the drug of each name."""
    odds = {own: effects[:, OWN]} if own else {}
    for drug, column in zip(drugs, by_name.T, strict=True):
        odds[drug] = np.logaddexp(odds[drug], column) if drug in odds else column
    return {drug: np.exp(-np.logaddexp(0, -column)) for drug, column in odds.items()}
