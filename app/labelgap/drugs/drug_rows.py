"""What one row of each FDA file says about a product."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from labelgap.drugs.forms import normal_route
from labelgap.drugs.ingredients import ingredient_set
from labelgap.drugs.products import Product

DRUGS_AT_FDA = "Drugs@FDA"
NDC_DIRECTORY = "NDC directory"
_LONGEST_NAME = 1_000
_ALLERGEN = re.compile("ALLERGENIC|Allergenic|POLLEN")


@dataclass(frozen=True, slots=True)
class FileColumns:
    """An FDA file: the columns that identify it, in capitals, and how to read a row."""

    name: str
    columns: frozenset[str]
    name_column: str
    product: Callable[[dict[str, str]], Product | None]

    def fits(self, row: dict[str, str]) -> bool:
        return self.columns <= row.keys() and 0 < len(row[self.name_column]) <= _LONGEST_NAME


def _approved_product(row: dict[str, str]) -> Product | None:
    generic = row["ACTIVEINGREDIENT"]
    if not (ingredients := _ingredients(generic)):
        return None
    return Product(row["DRUGNAME"], generic, ingredients, _routes(row["FORM"].partition(";")[2]))


def _listed_product(row: dict[str, str]) -> Product | None:
    """Homeopathic remedies and allergen extracts are left out: their names would shadow those of drugs."""
    kind, category = row["PRODUCTTYPENAME"].upper(), row.get("MARKETINGCATEGORYNAME", "").upper()
    if "HOMEOPATHIC" in category or _ALLERGEN.search(" ".join(row.values())):
        return None
    if not (ingredients := _ingredients(row["SUBSTANCENAME"] or row["NONPROPRIETARYNAME"])):
        return None
    return Product(
        name=f"{row['PROPRIETARYNAME']} {row.get('PROPRIETARYNAMESUFFIX', '')[:_LONGEST_NAME]}".strip(),
        generic=f"{row['NONPROPRIETARYNAME']} {row['SUBSTANCENAME']}",
        ingredients=ingredients,
        routes=_routes(row.get("ROUTENAME", "")),
        classes=_classes(row.get("PHARMCLASSES", "")),
        approved=category.startswith(("NDA", "ANDA")),
        prescription="OTC" not in kind,
        kit=not row["SUBSTANCENAME"],
    )


@lru_cache(maxsize=20_000)
def _ingredients(field: str) -> tuple[str, ...]:
    return ingredient_set([field])


@lru_cache(maxsize=2_000)
def _routes(field: str) -> tuple[str, ...]:
    return tuple(sorted({route for part in re.split("[;,]", field) if (route := normal_route(part))}))


@lru_cache(maxsize=5_000)
def _classes(field: str) -> tuple[str, ...]:
    """The established pharmacologic classes, out of "Antiarrhythmic [EPC],… [MoA]"."""
    tagged = (part.strip(", ") for part in field.split("]"))
    return tuple(part.removesuffix("[EPC").strip() for part in tagged if part.endswith("[EPC"))


LAYOUTS = (
    FileColumns(
        DRUGS_AT_FDA, frozenset({"FORM", "DRUGNAME", "ACTIVEINGREDIENT"}), "DRUGNAME", _approved_product
    ),
    FileColumns(
        NDC_DIRECTORY,
        frozenset({"PRODUCTTYPENAME", "PROPRIETARYNAME", "NONPROPRIETARYNAME", "SUBSTANCENAME"}),
        "PROPRIETARYNAME",
        _listed_product,
    ),
)
