"""From a parsed file to a label that can be trusted with a verdict."""

from dataclasses import replace
from urllib.parse import quote

from app.core.characters import plain_characters
from app.core.drug import Drug, drug_key
from app.core.errors import BadInput, LimitExceeded
from app.core.label import SAFETY, Label, Section, SectionKind
from app.core.limits import LABEL_WORD_CHARACTERS
from app.drugs.catalog import Catalog, normal_route
from app.drugs.forms import routes_in
from app.labels.formats.draft import Draft
from app.labels.formats.outline import in_highlights, sections
from app.labels.identity import identify, titled_ingredients
from dictionaries.drug_tables import name_key

_PAGE = "https://dailymed.nlm.nih.gov/dailymed/drugInfo.cfm?setid="
_TITLE_CHARACTERS = 150


def assemble(draft: Draft, catalog: Catalog, drug: Drug | None = None) -> Label:
    """Raises BadInput for a label without safety text, or for other ingredients than those of `drug`."""
    ingredients = identify(draft, catalog) or (drug.ingredients if drug else ())
    if drug and ingredients != drug.ingredients:
        asked = drug.key if drug.name.lower() == drug.key else f"{drug.name} ({drug.key})"
        raise BadInput(
            f"It is a label for {drug_key(ingredients)}, not for {asked}. Give that drug's own label."
        )
    found = tuple(map(_readable, sections(draft)))
    _require_safety_text(found, draft)
    title = draft.title or next((name for name in draft.names if titled_ingredients(name, catalog)), "")
    return Label(
        title=" ".join(plain_characters(title[:_TITLE_CHARACTERS]).split())
        or drug_key(ingredients)
        or "Untitled label",
        sections=found,
        ingredients=ingredients,
        routes=_routes(draft, title, catalog),
        maker=draft.maker,
        set_id=draft.set_id and draft.set_id.lower(),
        version=draft.version,
        date=draft.date,
        url=draft.set_id and _PAGE + quote(draft.set_id.lower(), safe=""),
        original=draft.original,
    )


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
