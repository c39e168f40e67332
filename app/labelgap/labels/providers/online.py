"""A drug's current labels, from openFDA or else from DailyMed."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import BaseModel, Field

from labelgap.core.drug import Drug
from labelgap.core.errors import BadInput, ServiceError
from labelgap.core.label import Label
from labelgap.drugs.catalog import Catalog
from labelgap.labels.formats.assembly import assemble
from labelgap.labels.formats.openfda import record_draft
from labelgap.labels.formats.spl import spl_draft
from labelgap.labels.products import is_for
from labelgap.labels.providers.identity import titled_ingredients
from labelgap.sources.net.http import HttpClient
from labelgap.sources.net.replies import Reply
from labelgap.sources.reference.openfda import openfda, phrase

# A service's first request is a small one with this long to answer, so a dead one is soon given up.
FIRST_ANSWER_SECONDS = 4.5
# A record is about 200 kB.
_PAGE_RECORDS = 25
_MOST_PAGES = 4
_ENOUGH_LABELS = 10
_MOST_BRANDS = 8
_DAILYMED_LABELS = 4
_DAILYMED_INTERVAL = 0.2

Answer = TypeVar("Answer")


class _Listed(BaseModel):
    setid: str = Field(pattern=r"^[\w-]{1,64}$")
    title: str


class _Listing(BaseModel):
    data: list[_Listed]


async def fetch_labels(network: HttpClient, drug: Drug, catalog: Catalog) -> tuple[str, list[Label]]:
    """The service that answered, and its labels of exactly these ingredients.

    No labels means that both services have none. If one failed instead, this raises ServiceError.
    """
    network.require_online()
    services: dict[str, Callable[[], Awaitable[list[Label]]]] = {
        "openFDA": _OpenFda(network, drug, catalog).labels,
        "DailyMed": _DailyMed(network, drug, catalog).labels,
    }
    outcomes, any_failed = [], False
    for name, fetch in services.items():
        try:
            if labels := await fetch():
                return name.lower(), labels
            outcomes.append(f"{name} has no label for {drug.key}")
        except ServiceError as error:
            outcomes.append(f"{name} {error}")
            any_failed = True
    if any_failed:
        raise ServiceError(", and ".join(outcomes) + ".")
    return "", []


class _Search:
    def __init__(self, network: HttpClient, drug: Drug, catalog: Catalog) -> None:
        self._network = network
        self._drug = drug
        self._catalog = catalog

    def _own(self, labels: Iterable[Label]) -> list[Label]:
        drug = self._drug
        return [label for label in labels if label.ingredients == drug.ingredients and is_for(label, drug)]


class _OpenFda(_Search):
    async def labels(self) -> list[Label]:
        # A biologic is filed under its strains or antigens, so only its brand finds it.
        if self._drug.product:
            brand = phrase(self._drug.product)
            search = f"openfda.brand_name:{brand} OR spl_product_data_elements:{brand}"
            return await self._paged(search) if await _promptly(self._records(search, limit=1)) else []
        # Two labels in three have no `openfda` block, and only their product data names the drug.
        indexed, unindexed = self._naming("openfda.substance_name"), self._naming("spl_product_data_elements")
        if not await _promptly(self._records(f"({indexed}) OR ({unindexed})", limit=1)):
            return []
        found = await self._branded() + await self._paged(indexed)
        if not any(label.original for label in found):
            found += await self._paged(unindexed)
        return list(dict.fromkeys(found))

    def _naming(self, field: str) -> str:
        return " AND ".join(f"{field}:{phrase(name)}" for name in self._drug.ingredients)

    async def _branded(self) -> list[Label]:
        """The newest labels are mostly repackagers' copies, so the brand holders' are asked for by name."""
        brands = " OR ".join(
            f"openfda.brand_name:{phrase(name)}" for name in self._drug.brands[:_MOST_BRANDS]
        )
        return await asyncio.to_thread(self._exact, await self._records(brands)) if brands else []

    async def _paged(self, search: str) -> list[Label]:
        """A search also finds combinations, which may fill the first pages."""
        found: list[Label] = []
        for page in range(_MOST_PAGES):
            records = await self._records(search, skip=page * _PAGE_RECORDS)
            found += await asyncio.to_thread(self._exact, records)
            if len(records) < _PAGE_RECORDS or len(found) >= _ENOUGH_LABELS:
                break
        return found

    async def _records(self, search: str, limit: int = _PAGE_RECORDS, skip: int = 0) -> list[Any]:
        params: dict[str, str | int] = {
            "search": search,
            "sort": "effective_time:desc",
            "limit": limit,
            "skip": skip,
        }
        reply = await openfda(self._network, "label", params)
        return reply["results"] if reply else []

    def _exact(self, records: Iterable[object]) -> list[Label]:
        labels = []
        for record in records:
            with suppress(BadInput):
                labels.append(assemble(record_draft(record), self._catalog))
        return self._own(labels)


class _DailyMed(_Search):
    async def labels(self) -> list[Label]:
        labels, failure = [], None
        for set_id in (await self._candidates())[:_DAILYMED_LABELS]:
            try:
                labels.append(await self._label(set_id))
            except ServiceError as error:
                failure = error
        if failure and not labels:
            raise failure
        return self._own(labels)

    async def _candidates(self) -> list[str]:
        if self._drug.product:
            return await _promptly(self._set_ids(self._drug.product, "brand"))
        generic = await _promptly(self._set_ids(self._drug.ingredients[0], "generic"))
        branded = await self._set_ids(self._drug.brands[0], "brand") if self._drug.brands else []
        return list(dict.fromkeys(branded[: _DAILYMED_LABELS // 2] + generic))

    async def _set_ids(self, name: str, name_type: str) -> list[str]:
        reply = await self._get("spls.json", drug_name=name, name_type=name_type, pagesize="100")
        return await asyncio.to_thread(self._of_the_drug, reply.parse(_Listing))

    def _of_the_drug(self, listing: _Listing) -> list[str]:
        """A title reads "BRAND (GENERIC) FORM [MAKER]"."""
        titles = {item.setid: item.title.partition("[")[0].lower() for item in listing.data}
        if self._drug.product:
            return list(titles)
        wanted = self._drug.ingredients
        return [
            set_id for set_id, title in titles.items() if titled_ingredients(title, self._catalog) == wanted
        ]

    async def _label(self, set_id: str) -> Label:
        reply = await self._get(f"spls/{set_id}.xml")
        try:
            return await asyncio.to_thread(lambda: assemble(spl_draft(reply.content), self._catalog))
        except BadInput:
            raise ServiceError("sent a label that cannot be read") from None

    async def _get(self, path: str, **params: str) -> Reply:
        base = self._network.settings.dailymed_url.rstrip("/")
        service = self._network.service("dailymed", _DAILYMED_INTERVAL)
        return await service.get(f"{base}/services/v2/{path}", params=params)


async def _promptly(request: Awaitable[Answer]) -> Answer:
    try:
        return await asyncio.wait_for(request, FIRST_ANSWER_SECONDS)
    except TimeoutError:
        raise ServiceError(f"gave no usable answer within {FIRST_ANSWER_SECONDS} s") from None
