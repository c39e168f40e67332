"""Labels from openFDA's search."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from labelgap.core.drug import Drug
from labelgap.core.errors import BadInput
from labelgap.core.label import Label
from labelgap.drugs.catalog import Catalog
from labelgap.labels.brands import is_label_of
from labelgap.labels.formats.assembly import assemble
from labelgap.labels.formats.openfda import parse_record
from labelgap.labels.providers.protocol import has_prescription_label, keeping
from labelgap.sources.net.http import HttpClient, Params
from labelgap.sources.reference.openfda import openfda, phrase

# A record is about 200 kB.
_PAGE_RECORDS = 25
_MOST_PAGES, _ENOUGH_LABELS, _MOST_BRANDS = 4, 10, 8


@dataclass
class OpenFda:
    network: HttpClient
    catalog: Catalog

    async def labels(self, drug: Drug) -> list[Label]:
        found: list[Label] = []
        with keeping(found):
            # A biologic is filed under its strains or antigens, so only its brand finds it.
            if drug.product:
                brand = phrase(drug.product)
                await self._add(
                    f"openfda.brand_name:{brand} OR spl_product_data_elements:{brand}", drug, found
                )
            else:
                await self._add_by_ingredients(drug, found)
        return list(dict.fromkeys(found))

    async def _add_by_ingredients(self, drug: Drug, found: list[Label]) -> None:
        # Two labels in three have no `openfda` block, and only their product data names the drug.
        indexed, unindexed = (
            " AND ".join(f"{field}:{phrase(name)}" for name in drug.ingredients)
            for field in ("openfda.substance_name", "spl_product_data_elements")
        )
        if not await self._records(f"({indexed}) OR ({unindexed})", limit=1):
            return
        # The newest labels are mostly repackagers' copies, so the brand holders' are asked for by name.
        if brands := " OR ".join(f"openfda.brand_name:{phrase(name)}" for name in drug.brands[:_MOST_BRANDS]):
            await self._add(brands, drug, found, pages=1)
        await self._add(indexed, drug, found)
        if not any(label.original for label in found):
            await self._add(unindexed, drug, found)
        # Store brands crowd out a prescription label, and so do combinations unless the whole name is given.
        alone = f"openfda.generic_name.exact:{phrase(' and '.join(drug.ingredients).upper())}"
        for search in (alone, indexed, unindexed):
            if not has_prescription_label(found):
                await self._add(f"{search} AND _exists_:adverse_reactions", drug, found)

    async def _add(self, search: str, drug: Drug, found: list[Label], pages: int = _MOST_PAGES) -> None:
        """Adds the drug's labels from several pages of results, since combinations may fill the first."""
        enough = len(found) + _ENOUGH_LABELS
        for page in range(pages):
            records = await self._records(search, skip=page * _PAGE_RECORDS)
            found += await asyncio.to_thread(self._parsed, records, drug)
            if len(records) < _PAGE_RECORDS or len(found) >= enough:
                break

    async def _records(self, search: str, limit: int = _PAGE_RECORDS, skip: int = 0) -> list[object]:
        params: Params = {"search": search, "sort": "effective_time:desc", "limit": limit, "skip": skip}
        reply = await openfda(self.network, "label", params)
        return reply["results"] if reply else []

    def _parsed(self, records: list[object], drug: Drug) -> list[Label]:
        labels = []
        for record in records:
            with suppress(BadInput):
                labels.append(assemble(parse_record(record), self.catalog))
        return [label for label in labels if is_label_of(label, drug)]
