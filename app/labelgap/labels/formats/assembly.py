"""From a parsed file to a label that can be trusted with a verdict."""

from dataclasses import replace
from urllib.parse import quote

from labelgap.core.characters import plain_characters
from labelgap.core.drug import Drug, drug_key
from labelgap.core.errors import BadInput, LimitExceeded
from labelgap.core.label import SAFETY, Label, Section, SectionKind
from labelgap.core.limits import LABEL_WORD_CHARACTERS
from labelgap.drugs.catalog import Catalog, normal_route
from labelgap.drugs.forms import routes_in
from labelgap.labels.formats.draft import Draft
from labelgap.labels.formats.outline import in_highlights, sections
from labelgap.labels.formats.wholeness import is_cut
from labelgap.labels.products import brand_in, is_for
from labelgap.labels.providers.identity import branded_biologic, identify, named_in_text, titled_ingredients
from labelgap_dictionaries.drug_tables import name_key

_PAGE = "https://dailymed.nlm.nih.gov/dailymed/drugInfo.cfm?setid="
_TITLE_CHARACTERS = 150
# How often an untitled text must name the drug asked to be its label, and another drug to be refused.
_LEAST_OWN, _LEAST_OTHER = 2, 5


def assemble(draft: Draft, catalog: Catalog, drug: Drug | None = None) -> Label:
    """Raises BadInput for a label without safety text, or for another drug or product than `drug`."""
    ingredients = identify(draft, catalog)
    if drug and ingredients and ingredients != drug.ingredients:
        raise _for_another(drug_key(ingredients), drug)
    found = tuple(map(_readable, sections(draft)))
    _require_safety_text(found, draft)
    title = _title(draft, catalog)
    label = Label(
        title=title or drug_key(ingredients) or "Untitled label",
        sections=found,
        ingredients=ingredients,
        routes=_routes(draft, title, catalog),
        maker=draft.maker,
        set_id=draft.set_id and draft.set_id.lower(),
        version=draft.version,
        date=draft.date,
        url=draft.set_id and _PAGE + quote(draft.set_id.lower(), safe=""),
        original=draft.original,
        cut=not draft.closed and is_cut(found),
    )
    return _given_for(drug, label, draft, catalog) if drug else label


def _title(draft: Draft, catalog: Catalog) -> str:
    branded = branded_biologic(draft, catalog)
    named = (name for name in draft.names if titled_ingredients(name, catalog))
    title = draft.title or (branded[0] if branded else next(named, ""))
    return " ".join(plain_characters(title[:_TITLE_CHARACTERS]).split())


def _given_for(drug: Drug, label: Label, draft: Draft, catalog: Catalog) -> Label:
    """The label as the drug's: `assumed` if nothing in it says so, and refused if it says otherwise."""
    if label.ingredients and is_for(label, drug):
        return label
    if label.ingredients and (brand := brand_in(label.title)):
        raise _for_another(brand, drug)
    if not label.ingredients and drug.product and draft.title:
        raise _for_another(label.title, drug)
    if not label.ingredients:
        counts = named_in_text(draft, catalog)
        commonest, count = next(iter(counts.most_common(1)), ("", 0))
        if commonest == drug.key and count >= _LEAST_OWN and not (draft.title or drug.product):
            return replace(label, title=drug.key, ingredients=drug.ingredients)
        if count >= _LEAST_OTHER and not counts[drug.key]:
            raise BadInput(
                f"It names {commonest} {count} times, and never {drug.name}. Give that drug's own label."
            )
    title = f"{label.title}, given for {drug.name}"
    return replace(label, title=title, ingredients=drug.ingredients, assumed=True)


def _for_another(other: str, drug: Drug) -> BadInput:
    asked = drug.key if drug.name.lower() == drug.key else f"{drug.name} ({drug.key})"
    return BadInput(f"It is a label for {other}, not for {asked}. Give that drug's own label.")


def _readable(section: Section) -> Section:
    if max(map(len, section.text.split()), default=0) > LABEL_WORD_CHARACTERS:
        raise LimitExceeded(
            f"It holds over {LABEL_WORD_CHARACTERS:,} characters without a space, as no label does."
        )
    # A soft hyphen or a separate accent would split a listed effect's word, and make it unlisted.
    return replace(section, text=plain_characters(section.text))


def _require_safety_text(found: tuple[Section, ...], draft: Draft) -> None:
    """Without codes, a leaflet or a label's first pages would pass for the whole label."""
    kinds = {section.kind for section in found if not in_highlights(section)}
    if not kinds & SAFETY:
        raise BadInput("It has no adverse reactions, warnings or other safety section. Give the whole label.")
    if not draft.coded and not kinds & {SectionKind.ADVERSE_REACTIONS, SectionKind.DRUG_FACTS}:
        raise BadInput("It has no ADVERSE REACTIONS section or Drug Facts, so it is not a whole label.")


def _routes(draft: Draft, title: str, catalog: Catalog) -> tuple[str, ...]:
    stated = {normal_route(route) or route.strip().lower() for route in draft.routes} - {"", "not applicable"}
    if stated:
        return tuple(sorted(stated))
    named = (drug.routes for name in draft.names if (drug := catalog.lookup(name)))
    return routes_in(name_key(title).split()) or next(filter(None, named), ())
