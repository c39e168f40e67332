"""Decides which searches to make for a drug, in a form that each source writes in its own syntax."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice, product

from labelgap.core.errors import BadInput
from labelgap.drugs.ingredients import other_names

# Lesser brands add few hits, and some are ordinary words.
_BRANDS_ASKED = 3
_SYNONYMS_ASKED = 6
# Words by which a paper's title or abstract tells of harm, and weaker ones by which it may.
HARM_WORDS = ("adverse", "side effect", "side effects", "toxicity", "overdose", "poisoning", "case report")
HINTS_OF_HARM = (
    *("induced", "associated", "related", "caused", "developed", "following", "secondary", "withdrawal"),
    *("case", "cases", "safety", "tolerability", "risk", "complication", "reaction", "toxic", "intoxication"),
)
_NOT_A_WORD = re.compile(r"[^\w'.-]+")

# Phrases that together name the drug: one name, or all the ingredients of a combination.
DrugPhrases = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class DrugQuery:
    """A drug to search for. With `terms`, a hit must hold one of them too."""

    name: str
    ingredients: tuple[str, ...]
    brands: tuple[str, ...] = ()
    terms: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class SearchQuery:
    """One search: any of `drug_names`, and any of `terms` if there are some. All are safe to quote."""

    drug_names: tuple[DrugPhrases, ...]
    terms: tuple[str, ...] = ()
    # Asks for reports of harm, in whatever words suit the service.
    harm: bool = False
    # For a single ingredient, its names, the usual one first. An index may file papers under one of them.
    generic_names: tuple[str, ...] = ()

    def to_boolean(self, quote: Callable[[str], str], harm: Iterable[str], both: str = " AND ") -> str:
        """The search with AND and OR. `quote` writes a phrase; `harm` are the source's words for harm."""
        drug = [_group([quote(phrase) for phrase in name], both) for name in self.drug_names]
        topic = list(harm if self.harm else map(quote, self.terms))
        if not topic:
            return " OR ".join(drug)
        return any_of(drug) + both + any_of(topic)


def search_queries(query: DrugQuery) -> list[SearchQuery]:
    """Two searches: `name OR ingredients`, as in Carino et al., and one for harm by every name.

    With `terms` there is only one. An index of papers makes only the last, and reads all of its hits.
    """
    named = [(query.name,), query.ingredients]
    if not (drug_names := _drug_names(named)):
        raise BadInput(f"{query.name!r} has no words to search for.")
    spellings = product(*([name, *other_names(name)] for name in query.ingredients))
    synonyms = _drug_names(islice(spellings, 1 + _SYNONYMS_ASKED))
    every_name = _drug_names([*named, *synonyms, *((brand,) for brand in query.brands[:_BRANDS_ASKED])])
    if not query.terms:
        generic = tuple(name[0] for name in synonyms) if len(query.ingredients) == 1 else ()
        return [SearchQuery(drug_names), SearchQuery(every_name, harm=True, generic_names=generic)]
    if not (terms := _phrases(query.terms)):
        raise BadInput(f"The terms {query.terms!r} have no words to search for.")
    return [SearchQuery(every_name, terms)]


def any_of(parts: list[str]) -> str:
    return _group(parts, " OR ")


def _drug_names(drug_names: Iterable[DrugPhrases]) -> tuple[DrugPhrases, ...]:
    return tuple(dict.fromkeys(filter(None, map(_phrases, drug_names))))


def _phrases(texts: Iterable[str]) -> tuple[str, ...]:
    """The texts without quotes, brackets or wildcards, and in lower case so that no word is an operator."""
    plain = (unicodedata.normalize("NFC", text).lower().replace("’", "'") for text in texts)
    return tuple(dict.fromkeys(filter(None, (_NOT_A_WORD.sub(" ", text).strip(" .'-") for text in plain))))


def _group(parts: list[str], operator: str) -> str:
    return parts[0] if len(parts) == 1 else f"({operator.join(parts)})"
