"""Stores what the kernel method needs of FAERS: its drugs, its effects, and what each drug is taken for."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from labelgap.core.errors import BadInput
from labelgap.core.files import write_whole
from labelgap.drugs.catalog import Catalog
from labelgap.drugs.reported_names import reported_key
from labelgap.reading.effects.normaliser import Normaliser
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.relations.liu_chen import FaersTerms
from labelgap.store.faers import CasesDraft

# Reporters put all sorts in the indication field, and each entry kept here hides an effect.
LEAST_CASES, LEAST_SHARE = 2, 0.01
_NO_INDICATION = ("unknown indication", "off label use", "ill-defined disorder")


@dataclass
class NamesSeen:
    """The names in the files of one import, as FAERS spells them. Concomitant drugs are among them."""

    drugs: set[str] = field(default_factory=set)
    events: set[str] = field(default_factory=set)
    # In how many cases each drug was given for each indication.
    indications: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add_staged(self, draft: CasesDraft) -> None:
        for names, column in ((self.drugs, "drug"), (self.events, "event")):
            query = f"SELECT DISTINCT {column} FROM staged WHERE {column} IS NOT NULL"
            names.update(name for (name,) in draft.connection.execute(query).fetchall())
        query = """SELECT drug, indication, count(DISTINCT case_id) FROM staged
            WHERE drug IS NOT NULL AND indication IS NOT NULL GROUP BY drug, indication"""
        given = draft.connection.execute(query).fetchall()
        self.indications.update({(drug, indication): cases for drug, indication, cases in given})


def add_terms(
    seen: NamesSeen, home: Path, catalog: Catalog, vocabulary: Vocabulary, normaliser: Normaliser
) -> FaersTerms:
    """Adds the names to the terms that are stored in the home, and returns all of those."""
    keys = {name: reported_key(name, catalog) for name in seen.drugs}
    given: dict[str, Counter[str]] = defaultdict(Counter)
    for (name, indication), count in seen.indications.items():
        given[keys[name]][indication] += count
    usual = {drug: terms for drug, counts in given.items() if (terms := usual_indications(counts))}
    asked = sorted(seen.events.union(*usual.values()))
    meanings = zip(asked, normaliser.effects(asked, clinical=True), strict=True)
    ids = {term: [vocabulary.base(effect).id for effect in effects] for term, effects in meanings}
    old = FaersTerms()
    # A damaged file is replaced.
    with suppress(BadInput):
        old = load_faers(home)
    treated = {drug: _ids(terms, ids).union(old.indications.get(drug, ())) for drug, terms in usual.items()}
    loaded = FaersTerms(
        old.drugs.union(keys.values()), old.effects | _ids(asked, ids), {**old.indications, **treated}
    )
    write_whole(terms_file(home), TypeAdapter(FaersTerms).dump_json(loaded).decode())
    return loaded


def usual_indications(cases: Mapping[str, int]) -> list[str]:
    """Of the indications reported for a drug, each with its cases, those that are not stray entries."""
    stated = {term: count for term, count in cases.items() if not term.endswith(_NO_INDICATION)}
    least = max(LEAST_CASES, LEAST_SHARE * sum(stated.values()))
    return [term for term, count in stated.items() if count >= least]


def load_faers(home: Path) -> FaersTerms:
    file = terms_file(home)
    try:
        return TypeAdapter(FaersTerms).validate_json(file.read_bytes()) if file.exists() else FaersTerms()
    except ValidationError:
        raise BadInput(f"{file} is damaged. Delete it, or run `labelgap import faers` again.") from None


def terms_file(home: Path) -> Path:
    return home / "faers" / "terms.json"


def _ids(terms: Iterable[str], ids: Mapping[str, list[str]]) -> frozenset[str]:
    return frozenset(id_ for term in terms for id_ in ids[term])
