"""Keep what the kernel method needs of FAERS: which terms occur in it, and what each drug is given for."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from labelgap.core.drug import drug_key
from labelgap.core.errors import BadInput
from labelgap.core.files import write_whole
from labelgap.drugs.catalog import Catalog
from labelgap.reading.effects.normaliser import Normaliser
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.relations.liu_chen import FaersTerms
from labelgap.sources.reference.faers_quarter import read_quarter

# Reporters put all sorts in the indication field, and each entry kept here hides an effect.
LEAST_CASES, LEAST_SHARE = 2, 0.01
_NO_INDICATION = ("unknown indication", "off label use", "ill-defined disorder")


def import_faers(
    paths: Sequence[Path], home: Path, catalog: Catalog, vocabulary: Vocabulary, normaliser: Normaliser
) -> FaersTerms:
    """These quarters together replace what was imported before. Nothing is written until all are read."""
    quarters = [read_quarter(path) for path in paths]
    keys = {name: _drug_key(name, catalog) for quarter in quarters for name in quarter.drugs}
    given: dict[str, Counter[str]] = defaultdict(Counter)
    for (name, indication), count in (entry for quarter in quarters for entry in quarter.indications.items()):
        if not indication.endswith(_NO_INDICATION):
            given[keys[name]][indication] += count
    usual = {drug: terms for drug, counts in given.items() if (terms := _usual(counts))}
    asked = sorted(set[str]().union(*(quarter.events for quarter in quarters), *usual.values()))
    meanings = zip(asked, normaliser.effects(asked, clinical=True), strict=True)
    ids = {term: [vocabulary.base(effect).id for effect in effects] for term, effects in meanings}
    indications = {drug: _ids(terms, ids) for drug, terms in usual.items()}
    loaded = FaersTerms(frozenset(keys.values()), _ids(asked, ids), indications)
    write_whole(terms_file(home), TypeAdapter(FaersTerms).dump_json(loaded).decode())
    return loaded


def load_faers(home: Path) -> FaersTerms:
    file = terms_file(home)
    try:
        return TypeAdapter(FaersTerms).validate_json(file.read_bytes()) if file.exists() else FaersTerms()
    except ValidationError:
        raise BadInput(f"{file} is damaged. Delete it, or run `labelgap import faers` again.") from None


def terms_file(home: Path) -> Path:
    return home / "faers" / "terms.json"


def _drug_key(name: str, catalog: Catalog) -> str:
    """FAERS puts a backslash between the ingredients of a combination."""
    parts = ((part, catalog.lookup(part)) for part in name.split("\\"))
    return drug_key(each for part, drug in parts for each in (drug.ingredients if drug else (part,)))


def _usual(counts: Counter[str]) -> list[str]:
    least = max(LEAST_CASES, LEAST_SHARE * counts.total())
    return [term for term, count in counts.items() if count >= least]


def _ids(terms: Iterable[str], ids: Mapping[str, list[str]]) -> frozenset[str]:
    return frozenset(id_ for term in terms for id_ in ids[term])
