"""Turn a `RawLabel` into a `Label`, and refuse one that no verdict could rest on."""

from dataclasses import replace
from urllib.parse import quote

from labelgap.core.characters import plain_characters
from labelgap.core.drug import Drug, drug_key
from labelgap.core.errors import BadInput, LimitExceeded
from labelgap.core.label import SAFETY, Label, Section, SectionKind
from labelgap.core.limits import LABEL_WORD_CHARACTERS
from labelgap.drugs.catalog import Catalog
from labelgap.drugs.forms import normal_route, routes_in
from labelgap.labels.brands import brand_in, fits_brand
from labelgap.labels.formats.identity import (
    branded_biologic,
    drug_counts,
    ingredients_in_title,
    ingredients_of,
)
from labelgap.labels.formats.outline import in_highlights, sections
from labelgap.labels.formats.raw import RawLabel
from labelgap.labels.formats.truncation import is_cut
from labelgap_dictionaries.drug_tables import name_key

_PAGE = "https://dailymed.nlm.nih.gov/dailymed/drugInfo.cfm?setid="
_TITLE_CHARACTERS = 150
# How often an untitled text must name the drug asked to be its label, and another drug to be refused.
_LEAST_OWN, _LEAST_OTHER = 2, 5


def assemble(raw: RawLabel, catalog: Catalog, drug: Drug | None = None) -> Label:
    """The finished label. Raises BadInput if it has no safety text, or is not for `drug`."""
    ingredients = ingredients_of(raw, catalog)
    if drug and ingredients and ingredients != drug.ingredients:
        raise _wrong_drug(drug_key(ingredients), drug)
    found = tuple(map(_cleaned, sections(raw)))
    _require_safety_text(found, raw)
    title = _title(raw, catalog)
    label = Label(
        title=title or drug_key(ingredients) or "Untitled label",
        sections=found,
        ingredients=ingredients,
        routes=_routes(raw, title, catalog),
        maker=raw.maker,
        set_id=raw.set_id and raw.set_id.lower(),
        version=raw.version,
        date=raw.date,
        url=raw.set_id and _PAGE + quote(raw.set_id.lower(), safe=""),
        original=raw.original,
        cut=not raw.known_whole and is_cut(found),
    )
    return _given_for(drug, label, raw, catalog) if drug else label


def _title(raw: RawLabel, catalog: Catalog) -> str:
    branded = branded_biologic(raw, catalog)
    named = (name for name in raw.names if ingredients_in_title(name, catalog))
    title = raw.title or (branded[0] if branded else next(named, ""))
    return " ".join(plain_characters(title[:_TITLE_CHARACTERS]).split())


def _given_for(drug: Drug, label: Label, raw: RawLabel, catalog: Catalog) -> Label:
    """Files the label under the drug that the user named, or raises BadInput if it names another."""
    if label.ingredients and fits_brand(label, drug):
        return label
    if label.ingredients and (brand := brand_in(label.title)):
        raise _wrong_drug(brand, drug)
    if not label.ingredients and drug.product and raw.title:
        raise _wrong_drug(label.title, drug)
    if not label.ingredients:
        counts = drug_counts(raw, catalog)
        commonest, count = next(iter(counts.most_common(1)), ("", 0))
        if commonest == drug.key and count >= _LEAST_OWN and not (raw.title or drug.product):
            return replace(label, title=drug.key, ingredients=drug.ingredients)
        if count >= _LEAST_OTHER and not counts[drug.key]:
            raise BadInput(
                f"It names {commonest} {count} times, and never {drug.name}. Give that drug's own label."
            )
    title = f"{label.title}, given for {drug.name}"
    return replace(label, title=title, ingredients=drug.ingredients, assumed=True)


def _wrong_drug(other: str, drug: Drug) -> BadInput:
    asked = drug.key if drug.name.lower() == drug.key else f"{drug.name} ({drug.key})"
    return BadInput(f"It is a label for {other}, not for {asked}. Give that drug's own label.")


def _cleaned(section: Section) -> Section:
    if max(map(len, section.text.split()), default=0) > LABEL_WORD_CHARACTERS:
        limit = f"{LABEL_WORD_CHARACTERS:,}"
        raise LimitExceeded(f"It holds over {limit} characters without a space, as no label does.")
    # A soft hyphen or a separate accent would split a listed effect's word, and make it unlisted.
    return replace(section, text=plain_characters(section.text))


def _require_safety_text(found: tuple[Section, ...], raw: RawLabel) -> None:
    """Raises BadInput for a text that is only a leaflet or a label's first pages."""
    kinds = {section.kind for section in found if not in_highlights(section)}
    if not kinds & SAFETY:
        raise BadInput("It has no adverse reactions, warnings or other safety section. Give the whole label.")
    if not raw.has_codes and not kinds & {SectionKind.ADVERSE_REACTIONS, SectionKind.DRUG_FACTS}:
        raise BadInput("It has no ADVERSE REACTIONS section or Drug Facts, so it is not a whole label.")


def _routes(raw: RawLabel, title: str, catalog: Catalog) -> tuple[str, ...]:
    stated = {normal_route(route) or route.strip().lower() for route in raw.routes} - {"", "not applicable"}
    if stated:
        return tuple(sorted(stated))
    named = (drug.routes for name in raw.names if (drug := catalog.lookup(name)))
    return routes_in(name_key(title).split()) or next(filter(None, named), ())
