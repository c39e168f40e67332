"""Asks openFDA how many FAERS reports name each reaction, with one drug and in all of FAERS."""

import datetime
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, TypeVar
from urllib.parse import quote_plus

from pydantic import AliasPath, BaseModel, Field, ValidationError

from labelgap.core.drug import Drug
from labelgap.core.errors import ServiceError
from labelgap.core.limits import URL_CHARACTERS
from labelgap.sources.net.http import HttpClient
from labelgap.sources.reference.openfda import MAX_LIMIT, openfda, phrase
from labelgap.store.caches import Cache

# Without a key, openFDA allows 1,000 calls a day.
BATCHES = 6
# This leaves room in an address for the host, the other parameters and a key. It is about 50 terms.
_BATCH_CHARACTERS = URL_CHARACTERS - 350
_REACTION = "patient.reaction.reactionmeddrapt.exact"
_INDICATION = "patient.drug.drugindication.exact"
# The mapped `openfda` names are missing from many reports, so the reporter's own words count too.
_NAME_FIELDS = ("openfda.generic_name", "openfda.brand_name", "medicinalproduct")
_BRANDS_ASKED = 5
_INDICATIONS_ASKED = 50
# In the cache, this stands in place of a term for the number of all reports.
_ALL = ""

Shape = TypeVar("Shape", bound=BaseModel)


@dataclass(slots=True)
class OnlineCounts:
    """Counts over every report that names the drug, whether or not as the suspect.

    Terms are MedDRA's preferred terms, in upper case and British spelling.
    """

    reports: int = 0
    # Commonest first.
    counts: dict[str, int] = field(default_factory=dict)
    # The list was full, so the count of a term that it lacks is unknown, not zero.
    cut: bool = False
    # What any of the drugs in those reports was taken for.
    indications: dict[str, int] = field(default_factory=dict)
    # The day on which openFDA last updated its data, if it says.
    updated: str | None = None
    # The reports in all of FAERS, and those with each term for which that could be had.
    all_reports: int | None = None
    all_counts: dict[str, int] = field(default_factory=dict)
    # Why the indications or the counts in all of FAERS stop short.
    failure: str | None = None


class _Term(BaseModel):
    term: str
    count: int = Field(ge=0)


class _Terms(BaseModel):
    results: list[_Term]


class _Total(BaseModel):
    total: int = Field(default=0, ge=0, validation_alias=AliasPath("meta", "results", "total"))
    updated: str | None = Field(default=None, validation_alias=AliasPath("meta", "last_updated"))


class OpenFdaCounter:
    """`cache` keeps the counts in all of FAERS until openFDA's next update. `before` drops later reports."""

    def __init__(self, client: HttpClient, cache: Cache[int], before: datetime.date | None = None) -> None:
        self._client, self._cache, self._before = client, cache, before

    async def counts(self, drug: Drug, compared: Callable[[dict[str, int]], Sequence[str]]) -> OnlineCounts:
        """`compared` chooses, from the drug's counts, the terms to count in all of FAERS too.

        Raises ServiceError if the drug's own counts cannot be had. They are zero if no report names it.
        """
        search = _search(drug)
        total = await self._total(search)
        if not total.total:
            return OnlineCounts()
        counts = await self._count(search, _REACTION)
        found = OnlineCounts(total.total, counts, len(counts) >= MAX_LIMIT, updated=total.updated)
        try:
            found.indications = await self._count(search, _INDICATION, _INDICATIONS_ASKED)
            await self._add_background(found, compared(counts))
        except ServiceError as error:
            found.failure = str(error)
        return found

    async def _add_background(self, found: OnlineCounts, terms: Sequence[str]) -> None:
        version = (
            f"{self._client.settings.openfda_url} {found.updated or datetime.date.today()} {self._before}"
        )
        known = found.all_counts = self._cache.get([_ALL, *terms], version)
        if _ALL not in known:
            if not (everything := (await self._total(None)).total):
                raise ServiceError("found no reports in all of FAERS")
            commonest = await self._count(None, _REACTION) | {_ALL: everything}
            self._cache.put(commonest, version)
            known |= commonest
        found.all_reports = known.pop(_ALL)
        # A search cannot hold some characters, such as the "^" that stands for an apostrophe.
        waiting = [term for term in terms if term not in known and phrase(term) == f'"{term}"']
        for _ in range(BATCHES):
            lengths = accumulate(len(quote_plus(f'"{term}" OR ')) for term in waiting)
            size = sum(length <= _BATCH_CHARACTERS for length in lengths)
            batch, waiting = waiting[:size], waiting[size:]
            if not batch:
                break
            # The reply also counts the other terms of these reports, but only in part.
            counted = await self._count(f"{_REACTION}:({' OR '.join(map(phrase, batch))})", _REACTION)
            answered = {term: counted[term] for term in batch if term in counted}
            self._cache.put(answered, version)
            known |= answered
            # Those other terms can crowd a rare one out of a full list. It is asked again among rare ones.
            if answered and len(counted) >= MAX_LIMIT:
                waiting += [term for term in batch if term not in answered]

    async def _total(self, search: str | None) -> _Total:
        """A reply with counts has no total, so this takes a call of its own."""
        reply = await self._ask(search, limit=1)
        total = _parsed(_Total, reply or {})
        if reply and not total.total:
            raise ServiceError("sent a reply of an unexpected shape")
        return total

    async def _count(self, search: str | None, name: str, limit: int = MAX_LIMIT) -> dict[str, int]:
        reply = await self._ask(search, count=name, limit=limit)
        return {term.term: term.count for term in _parsed(_Terms, reply).results} if reply else {}

    async def _ask(self, search: str | None, **params: str | int) -> dict[str, Any] | None:
        if self._before:
            last = datetime.date.fromordinal(max(1, self._before.toordinal() - 1))
            in_time = f"receivedate:[19000101 TO {last:%Y%m%d}]"
            search = f"({search}) AND {in_time}" if search else in_time
        return await openfda(self._client, "event", params | ({"search": search} if search else {}))


def _parsed(shape: type[Shape], reply: dict[str, Any]) -> Shape:
    try:
        return shape.model_validate(reply)
    except ValidationError:
        raise ServiceError("sent a reply of an unexpected shape") from None


def _search(drug: Drug) -> str:
    # No filter on the suspect drug: openFDA would apply it to any drug in the report.
    ingredients = " AND ".join(map(_named, drug.ingredients or (drug.name,)))
    brands = (f"patient.drug.medicinalproduct:{phrase(brand)}" for brand in drug.brands[:_BRANDS_ASKED])
    return " OR ".join([f"({ingredients})", *brands])


def _named(name: str) -> str:
    return "(" + " OR ".join(f"patient.drug.{field}:{phrase(name)}" for field in _NAME_FIELDS) + ")"
