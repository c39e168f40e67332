"""Loopback fakes of openFDA and DailyMed, and an invented label to serve from them.

label = Sample("Lipitor", ("atorvastatin calcium",), reactions="Hiccups were reported.")
with OpenFda([label.record()], events={"HICCUPS": 12}) as openfda, DailyMed([label]) as dailymed:
    settings = Settings(openfda_url=openfda.url, dailymed_url=dailymed.url)
"""

import re
import uuid
import zipfile
from dataclasses import dataclass
from html import escape
from io import BytesIO

from tests.servers import Answer, Server

NO_MATCH = Answer({"error": {"code": "NOT_FOUND", "message": "No matches found!"}}, 404)
_MALFORMED = Answer({"error": {"code": "SERVER_ERROR", "details": "[parse_exception] bad query"}}, 500)
_TOKEN = re.compile(r'([\w.]+):"([^"]*)"|[()]|\S+?(?=[\s()]|$)')


@dataclass(frozen=True)
class Sample:
    """A label whose text is invented, whatever drug it names."""

    brand: str = "Lipitor"
    substances: tuple = ("atorvastatin calcium",)
    reactions: str = "Hiccups and nausea were reported."
    warnings: str = "Liver injury has occurred."
    route: str = "ORAL"
    maker: str = "Example Labs"
    category: str = "NDA"
    version: int = 1
    date: str = "20260101"
    # Sold over the counter, with warnings and no section on adverse reactions.
    otc: bool = False

    @property
    def set_id(self):
        return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{self.brand} {self.maker} {self.route}"))

    @property
    def generic(self):
        return " and ".join(self.substances)

    def record(self, indexed=True):
        """As openFDA has it. Most of its records are not indexed: their `openfda` block is empty."""
        block = {
            "brand_name": [self.brand],
            "generic_name": [self.generic.upper()],
            "substance_name": [name.upper() for name in self.substances],
            "manufacturer_name": [self.maker],
            "route": [self.route],
            "application_number": [f"{self.category}000001"],
            "is_original_packager": [True],
        }
        actives = " ".join(f"{name} {name.split()[0]}".upper() for name in self.substances)
        return {
            "set_id": self.set_id,
            "version": str(self.version),
            "effective_time": self.date,
            "openfda": block if indexed else {},
            "spl_product_data_elements": [f"{self.brand} {self.generic} {actives} CALCIUM CARBONATE TALC"],
            "warnings_and_cautions": [f"5 WARNINGS AND PRECAUTIONS {self.warnings}"],
            **({} if self.otc else {"adverse_reactions": [f"6 ADVERSE REACTIONS {self.reactions}"]}),
        }

    def xml(self, more=""):
        """As SPL, with `more` sections after its own."""
        actives = "".join(
            f'<ingredient classCode="ACTIM"><ingredientSubstance><name>{name}</name></ingredientSubstance>'
            "</ingredient>"
            for name in self.substances
        )
        product = (
            f"<component><section><subject><manufacturedProduct><manufacturedProduct><name>{self.brand}</name>"
            f"<asEntityWithGeneric><genericMedicine><name>{self.generic}</name></genericMedicine>"
            f"</asEntityWithGeneric>{actives}</manufacturedProduct>"
            f'<subjectOf><approval><code displayName="{self.category}"/></approval></subjectOf>'
            f'<consumedIn><substanceAdministration><routeCode displayName="{self.route}"/>'
            "</substanceAdministration></consumedIn></manufacturedProduct></subject></section></component>"
        )
        return (
            '<?xml version="1.0" encoding="UTF-8"?>\n<document xmlns="urn:hl7-org:v3">'
            f'<effectiveTime value="{self.date}"/><setId root="{self.set_id}"/>'
            f'<versionNumber value="{self.version}"/><author><assignedEntity><representedOrganization>'
            f"<name>{self.maker}</name></representedOrganization></assignedEntity></author>"
            f"<component><structuredBody>{product}"
            f"{spl_section('43685-7', '5 WARNINGS AND PRECAUTIONS', escape(self.warnings))}"
            f"{spl_section('34084-4', '6 ADVERSE REACTIONS', escape(self.reactions)) * (not self.otc)}"
            f"{more}</structuredBody></component></document>"
        )


def spl_section(code, title, text="", *children):
    inner = f'<code code="{code}"/><title>{title}</title><text>{text}</text>{"".join(children)}'
    return f"<component><section>{inner}</section></component>"


class OpenFda(Server):
    """Searches label records, and counts `events` for any drug. Set LABELGAP_OPENFDA_URL to its `url`."""

    def __init__(self, records=(), events=None):
        super().__init__({"/drug/label.json": self._labels, "/drug/event.json": self._events})
        self.records = list(records)
        self.events = events or {}

    def _labels(self, request):
        search, skip = request.params["search"], int(request.params.get("skip", 0))
        try:
            hits = [record for record in self.records if _matches(search, record)]
        except ValueError:
            return _MALFORMED
        if request.params.get("sort") == "effective_time:desc":
            hits.sort(key=lambda record: record.get("effective_time", ""), reverse=True)
        page = hits[skip : skip + int(request.params.get("limit", 1))]
        return {"meta": {"results": {"total": len(hits)}}, "results": page} if page else NO_MATCH

    def _events(self, request):
        if not self.events:
            return NO_MATCH
        if "count" in request.params:
            return {"results": [{"term": term, "count": count} for term, count in self.events.items()]}
        return {"meta": {"results": {"total": sum(self.events.values())}}, "results": [{}]}


def _matches(search, record):
    """Quoted phrases joined by AND, OR and brackets. Anything else is a ValueError."""
    groups = [[[]]]
    for token in _TOKEN.finditer(search):
        if token[1]:
            groups[-1][-1].append(_has(record, token[1], token[2]))
        elif token[0].startswith("_exists_:"):
            groups[-1][-1].append(token[0].partition(":")[2] in record)
        elif token[0] == "(":
            groups.append([[]])
        elif token[0] == ")":
            inner = groups.pop()
            groups[-1][-1].append(any(map(all, inner)))
        elif token[0] == "OR":
            groups[-1].append([])
        elif token[0] != "AND":
            raise ValueError(token[0])
    return any(map(all, groups[0]))


def _has(record, field, phrase):
    holder = record.get("openfda", {}) if field.startswith("openfda.") else record
    values = holder.get(field.removeprefix("openfda.").removesuffix(".exact"), [])
    if field.endswith(".exact"):
        return phrase in values
    return any(re.search(rf"\b{re.escape(phrase)}\b", value, re.IGNORECASE) for value in values)


class DailyMed(Server):
    """Serves Samples. Set LABELGAP_DAILYMED_URL to its `url`."""

    def __init__(self, samples=()):
        self.samples = list(samples)
        labels = {
            f"/services/v2/spls/{one.set_id}.xml": Answer(one.xml(), type="text/xml") for one in samples
        }
        super().__init__({"/services/v2/spls.json": self._listing, **labels})

    def _listing(self, request):
        name, by_brand = request.params["drug_name"].lower(), request.params.get("name_type") == "brand"
        hits = [one for one in self.samples if name in (one.brand if by_brand else one.generic).lower()]
        hits = [one for one in hits if not (one.otc and request.params.get("doctype") == "34391-3")]
        data = [
            {"setid": one.set_id, "title": f"{one.brand} ({one.generic}) tablet [{one.maker}]".upper()}
            for one in hits
        ]
        return {"data": data, "metadata": {"next_page": "null"}}


class FdaLists(Server):
    """Serves Drugs@FDA and the NDC directory, each with one invented product."""

    def __init__(self):
        approved = {"Form": "TABLET;ORAL", "DrugName": "ZORVA", "ActiveIngredient": "ZORVATIN"}
        listed = {
            "PRODUCTTYPENAME": "HUMAN PRESCRIPTION DRUG",
            "PROPRIETARYNAME": "Quellix",
            "NONPROPRIETARYNAME": "quellamine",
            "SUBSTANCENAME": "QUELLAMINE",
            "ROUTENAME": "ORAL",
            "MARKETINGCATEGORYNAME": "NDA",
        }
        super().__init__(
            {"/drugs.zip": _zipped("Products.txt", approved), "/ndc.zip": _zipped("product.txt", listed)}
        )

    def use(self, monkeypatch):
        monkeypatch.setenv("LABELGAP_DRUGSATFDA_URL", f"{self.url}/drugs.zip")
        monkeypatch.setenv("LABELGAP_NDC_URL", f"{self.url}/ndc.zip")


def _zipped(name, row):
    with zipfile.ZipFile(content := BytesIO(), "w") as archive:
        archive.writestr(name, "".join("\t".join(cells) + "\r\n" for cells in (row, row.values())))
    return content.getvalue()
