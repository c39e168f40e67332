"""Labels from DailyMed's web service, which lists them by title and sends each as SPL XML."""

import asyncio
from collections.abc import Container
from dataclasses import dataclass

from pydantic import BaseModel, Field

from labelgap.core.drug import Drug
from labelgap.core.errors import BadInput, ServiceError
from labelgap.core.label import Label
from labelgap.drugs.catalog import Catalog
from labelgap.labels.brands import is_label_of
from labelgap.labels.formats.assembly import assemble
from labelgap.labels.formats.identity import ingredients_in_title
from labelgap.labels.formats.spl import parse_spl
from labelgap.labels.providers.protocol import has_prescription_label, keeping
from labelgap.sources.net.http import HttpClient, Params
from labelgap.sources.net.replies import Reply

_MOST_LABELS, _SECONDS_APART = 4, 0.2
# The LOINC code of a human prescription drug label.
_PRESCRIPTION = "34391-3"


class _Hit(BaseModel):
    setid: str = Field(pattern=r"^[\w-]{1,64}$")
    # "BRAND (GENERIC) FORM [MAKER]"
    title: str


class _Hits(BaseModel):
    data: list[_Hit]


@dataclass
class DailyMed:
    network: HttpClient
    catalog: Catalog

    async def labels(self, drug: Drug) -> list[Label]:
        name, name_type = (drug.product, "brand") if drug.product else (drug.ingredients[0], "generic")
        set_ids = await self._search(name, name_type, drug)
        if drug.brands and not drug.product:
            set_ids = (await self._search(drug.brands[0], "brand", drug))[: _MOST_LABELS // 2] + set_ids
        set_ids = list(dict.fromkeys(set_ids))[:_MOST_LABELS]
        found: list[Label] = []
        with keeping(found):
            await self._add(set_ids, drug, found)
            if not has_prescription_label(found):
                # Store brands may have crowded it out.
                more = await self._search(name, name_type, drug, doctype=_PRESCRIPTION)
                await self._add([one for one in more if one not in set_ids][:_MOST_LABELS], drug, found)
        return found

    async def _add(self, set_ids: list[str], drug: Drug, found: list[Label]) -> None:
        """Adds each label that can be had. Raises ServiceError afterwards if one could not."""
        failure = None
        for set_id in set_ids:
            try:
                if is_label_of(label := await self._label(set_id), drug):
                    found.append(label)
            except ServiceError as error:
                failure = error
        if failure:
            raise failure

    async def _search(self, name: str, name_type: str, drug: Drug, **filters: str) -> list[str]:
        """The set ids of the hits whose titles may be this drug's."""
        reply = await self._get("spls.json", drug_name=name, name_type=name_type, pagesize="100", **filters)
        hits = reply.parse(_Hits).data
        return await asyncio.to_thread(lambda: [*{hit.setid: None for hit in hits if self._fits(hit, drug)}])

    def _fits(self, hit: _Hit, drug: Drug) -> bool:
        title = hit.title.partition("[")[0].lower()
        return bool(drug.product) or ingredients_in_title(title, self.catalog) == drug.ingredients

    async def _label(self, set_id: str) -> Label:
        reply = await self._get(f"spls/{set_id}.xml")
        try:
            return await asyncio.to_thread(lambda: assemble(parse_spl(reply.content), self.catalog))
        except BadInput:
            raise ServiceError("sent a label that cannot be read") from None

    async def _get(self, path: str, **params: str) -> Reply:
        return await ask_dailymed(self.network, f"services/v2/{path}", params)


async def ask_dailymed(network: HttpClient, path: str, params: Params, accept: Container[int] = ()) -> Reply:
    """`accept` has the error statuses to return as replies."""
    url = f"{network.settings.dailymed_url.rstrip('/')}/{path}"
    return await network.service("dailymed", _SECONDS_APART).get(url, params=params, accept=accept)
