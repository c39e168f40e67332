"""Asks openFDA how many FAERS reports on a drug name each reaction. That shows neither cause nor rate."""

from dataclasses import dataclass

from pydantic import AliasPath, BaseModel, Field, ValidationError

from labelgap.core.drug import Drug
from labelgap.core.errors import ServiceError
from labelgap.sources.net.http import HttpClient
from labelgap.sources.reference.openfda import MAX_LIMIT, openfda, phrase

# The mapped `openfda` names are missing from many reports, so the reporter's own words count too.
_NAME_FIELDS = ("openfda.generic_name", "openfda.brand_name", "medicinalproduct")
_BRANDS_ASKED = 5


@dataclass(frozen=True, slots=True)
class FaersCounts:
    """Counts over every report that names the drug, whether or not as the suspect."""

    # By MedDRA preferred term, in upper case and British spelling, commonest first.
    counts: dict[str, int]
    reports: int
    # The list was full, so the count of a term that it lacks is unknown, not zero.
    cut: bool


class _Term(BaseModel):
    term: str
    count: int


class _Terms(BaseModel):
    results: list[_Term]


class _Total(BaseModel):
    total: int = Field(validation_alias=AliasPath("meta", "results", "total"))


async def faers_counts(client: HttpClient, drug: Drug) -> FaersCounts:
    """The drug's counts, which are zero if no report names it. Raises ServiceError when openFDA fails."""
    search = _search(drug)
    # A reply with counts has no total.
    total = await openfda(client, "event", {"search": search, "limit": 1})
    if total is None:
        return FaersCounts({}, 0, cut=False)
    field = "patient.reaction.reactionmeddrapt.exact"
    counted = await openfda(client, "event", {"search": search, "count": field, "limit": MAX_LIMIT})
    try:
        terms = _Terms.model_validate(counted).results if counted else []
        reports = _Total.model_validate(total).total
    except ValidationError:
        raise ServiceError("sent a reply of an unexpected shape") from None
    # Apostrophes come back as "^", which a search refuses, so terms are never sent back.
    counts = {term.term.replace("^", "'"): term.count for term in terms}
    return FaersCounts(counts, reports, cut=len(terms) >= MAX_LIMIT)


def _search(drug: Drug) -> str:
    # No filter on the suspect drug: openFDA would apply it to any drug in the report.
    ingredients = " AND ".join(map(_named, drug.ingredients or (drug.name,)))
    brands = (f"patient.drug.medicinalproduct:{phrase(brand)}" for brand in drug.brands[:_BRANDS_ASKED])
    return " OR ".join([f"({ingredients})", *brands])


def _named(name: str) -> str:
    return "(" + " OR ".join(f"patient.drug.{field}:{phrase(name)}" for field in _NAME_FIELDS) + ")"
