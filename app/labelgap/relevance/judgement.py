"""Whether a text names a side effect of a drug, as the LAMSTAR network judges it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from labelgap.reading.annotated import Annotated
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.relevance.features import Features
from labelgap.relevance.marks import concerns_drug, find_marks
from labelgap.relevance.places import Marks
from labelgap_dictionaries.feature_tables import load_sections
from lamstar import Lamstar

SEVERE, MILD, NONE = CLASSES = ("severe", "mild", "none")
# A text is kept from this chance up. Chosen by cross-validation; docs/evaluation.md has the figures.
LEAST_CHANCE = 0.4
REASONS = 3
VERIFIED = "reports a harm that held up on a second reading"
# When no one thing decided it.
LIKE_REPORTS, UNLIKE_REPORTS = "is worded like reports of side effects", "is worded unlike most reports"
TEXTS_AT_ONCE = 2_000


@dataclass(frozen=True, slots=True)
class Judgement:
    relevant: bool
    # "severe", "mild", or "none" when the text is not relevant.
    severity: str
    # The network's chance that `relevant` is right.
    confidence: float
    # What the deciding sections saw, the weightiest first.
    reasons: tuple[str, ...]

    @property
    def chance(self) -> float:
        """The network's chance that the text is relevant."""
        return self.confidence if self.relevant else 1 - self.confidence

    @property
    def margin(self) -> float:
        """How far the text is from being judged the other way."""
        return self.confidence - (LEAST_CHANCE if self.relevant else 1 - LEAST_CHANCE)


ABSENT = Judgement(False, NONE, 1.0, ("never names the drug",))


class Relevance:
    def __init__(self, vocabulary: Vocabulary, network: Lamstar) -> None:
        self._vocabulary = vocabulary
        self._network = network
        self._features = Features(network.features)
        described = {section.name: section for section in load_sections()}
        self._sections = [described[section.name] for section in network.sections]
        starts = accumulate((len(section.features) for section in network.sections), initial=0)
        # A section's context comes after its own features, and has no part in what it found.
        self._columns = [slice(i, i + len(s.features)) for i, s in zip(starts, self._sections, strict=False)]

    @cached_property
    def significance(self) -> dict[str, float]:
        """By feature, the most significant first."""
        return dict(sorted(self._network.significance().items(), key=lambda pair: -pair[1]))

    def judge(self, asked: Sequence[tuple[Annotated, str]]) -> list[Judgement]:
        """Each text comes with a drug key, or with a name in lower case that the tables lack."""
        judgements: list[Judgement] = []
        for start in range(0, len(asked), TEXTS_AT_ONCE):
            batch = asked[start : start + TEXTS_AT_ONCE]
            judgements += self.judge_marks([find_marks(*pair, self._vocabulary) for pair in batch])
        return judgements

    def judge_marks(self, texts: Sequence[Marks]) -> list[Judgement]:
        rows = self._features.rows(texts)
        found = np.stack([rows[:, columns].any(axis=1) for columns in self._columns], axis=1)
        parts = zip(
            texts, self._network.predict_proba(rows).tolist(), self._leanings(rows), found, strict=True
        )
        return [self._judgement(marks, *rest) if concerns_drug(marks) else ABSENT for marks, *rest in parts]

    def _leanings(self, rows: NDArray[np.float64]) -> NDArray[np.float64]:
        """How far each section pulls each text towards relevance."""
        severe, mild, none = np.moveaxis(self._network.evidence(rows), 2, 0)
        leanings: NDArray[np.float64] = (severe + mild) / 2 - none
        return leanings

    def _judgement(
        self, marks: Marks, chances: list[float], leanings: NDArray[np.float64], found: NDArray[np.bool_]
    ) -> Judgement:
        severe, mild, none = chances
        # The network sees only counts and distances, so it may not overrule a likely report that was read.
        if severe + mild < LEAST_CHANCE and "verified-likely" in marks:
            return Judgement(True, SEVERE if severe > mild else MILD, LEAST_CHANCE, (VERIFIED,))
        if severe + mild < LEAST_CHANCE:
            return Judgement(False, NONE, none, self._reasons(-leanings, found, kept=False))
        reasons = self._reasons(leanings, found, kept=True)
        return Judgement(True, SEVERE if severe > mild else MILD, 1 - none, reasons)

    def _reasons(
        self, support: NDArray[np.float64], found: NDArray[np.bool_], *, kept: bool
    ) -> tuple[str, ...]:
        deciding = np.argsort(-support, kind="stable")[: int((support > 0).sum())].tolist()
        said = (self._sections[i].reason(bool(found[i]), kept) for i in deciding)
        return tuple(dict.fromkeys(filter(None, said)))[:REASONS] or (
            LIKE_REPORTS if kept else UNLIKE_REPORTS,
        )
