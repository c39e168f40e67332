"""Take texts that the first reader has read through the second reader, each for one drug."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from labelgap.core.digest import digest
from labelgap.core.errors import ServiceError
from labelgap.core.mention import Effect, Reading, Role
from labelgap.reading.annotated import Annotated, wording
from labelgap.reading.effects.normaliser import CheckName, Normaliser
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.second import Case, Opinion, SecondReader
from labelgap.reading.second.cases import case_of
from labelgap.reading.second.revision import revised
from labelgap.store.database.connection import chunks

_WORDINGS_A_TASK = 64
# So few dropped answers say nothing of the reader, however few were asked for.
_SLIPS = 2


class Revision(NamedTuple):
    """What the second pass makes of a text: `Annotated.revised` takes both."""

    reading: Reading
    # For the wordings that are blamed on the drug.
    meanings: dict[str, tuple[Effect, ...]]


class SettledReviews:
    """The drug's reviews that could add nothing beyond its label, and so are left to the first reader.

    Papers, pages and posts never are: there the first reader is too often wrong even about listed effects.
    """

    def __init__(self, drug: str, labels: object, listed: Callable[[list[Effect]], list[bool]]) -> None:
        self._drug, self._labels, self._listed = drug, digest(labels), listed

    def key(self, annotated: Annotated) -> str | None:
        """What a text's revision depends on besides the text and the models."""
        return self._labels if annotated.text.drug == self._drug else None

    def among(self, cases: Sequence[tuple[Annotated, Case]]) -> list[bool]:
        at_stake = {n: set(_at_stake(*pair)) for n, pair in enumerate(cases) if self.key(pair[0])}
        effects = [effect for effect in set[Effect]().union(*at_stake.values()) if effect.known]
        listed = set(compress(effects, self._listed(effects)))
        return [n in at_stake and at_stake[n] <= listed for n in range(len(cases))]


class SecondPass:
    """Threads will do, since the time goes to the networks, outside Python."""

    def __init__(
        self,
        reader: SecondReader,
        check: CheckName,
        vocabulary: Vocabulary,
        normaliser: Normaliser,
        threads: int,
    ) -> None:
        self._reader, self._vocabulary, self._normaliser = reader, vocabulary, normaliser
        self._threads = threads
        self._check = lru_cache(maxsize=50_000)(check)

    def revisions(
        self, asked: Sequence[tuple[Annotated, str]], settled: SettledReviews | None = None
    ) -> list[Revision | None]:
        """One for each text and drug. None where there is nothing to ask."""
        cases = [(annotated, case_of(annotated, drug, self._vocabulary)) for annotated, drug in asked]
        skipped = settled.among(cases) if settled else [False] * len(cases)

        def ask(pair: tuple[Annotated, Case], skip: bool) -> Sequence[Opinion | None]:
            return self._reader.opinions(pair[1]) if pair[1].candidates and not skip else ()

        with ThreadPoolExecutor(self._threads) as threads:
            said = list(threads.map(ask, cases, skipped))
            _require_answers([opinion for own in said for opinion in own])
            readings = [revised(*pair, own) if own else None for pair, own in zip(cases, said, strict=True)]
            blamed = [_blamed(text, read) for (text, _), read in zip(asked, readings, strict=True)]
            wordings = sorted(set().union(*blamed))
            parts = threads.map(self._named, chunks(wordings, _WORDINGS_A_TASK))
            meanings = dict(zip(wordings, (effects for part in parts for effects in part), strict=True))
        return [
            Revision(read, {words: meanings[words] for words in own}) if read else None
            for read, own in zip(readings, blamed, strict=True)
        ]

    def _named(self, wordings: Sequence[str]) -> list[tuple[Effect, ...]]:
        return self._normaliser.effects(wordings, check=self._check)


def _require_answers(opinions: list[Opinion | None]) -> None:
    """Otherwise the first reader's word would go out under the second reader's name."""
    if (dropped := opinions.count(None)) > max(_SLIPS, len(opinions) / 2):
        raise ServiceError(
            f"The second reader did not quote the text in {dropped} of {len(opinions)} answers."
        )


def _at_stake(annotated: Annotated, case: Case) -> Iterator[Effect]:
    """The effects that a review could report."""
    for one in case.candidates:
        words = case.text.text[one.start : one.end].lower()
        effects = [one.effect] if one.effect else annotated.meanings[words]
        yield from (effect for effect in effects if effect.serious or effect not in annotated.treated())


def _blamed(annotated: Annotated, reading: Reading | None) -> list[str]:
    mentions = reading.mentions if reading else ()
    return [wording(annotated.text, m) for m in mentions if m.answer and m.role is Role.ADVERSE]
