"""Writes a search in PubMed's syntax."""

from collections.abc import Iterable

from labelgap.sources.search.query import HARM_WORDS, HINTS_OF_HARM, SearchQuery, any_of

_INDUCED = '"chemically induced"[sh]'
_CASE = '("case reports"[pt] OR "case report"[Title/Abstract])'
_INDEXED = "medline[sb]"
# Asking for humans instead would lose every paper that is not indexed yet.
_ANIMALS_ONLY = '("animals"[MeSH Terms] NOT "humans"[MeSH Terms])'


def search_term(query: SearchQuery) -> str:
    """Papers on people that name the drug and may tell of harm, or that the indexers coded with its harm."""
    if not query.harm:
        return query.to_boolean(_in_text, ())
    not_indexed = f"({_any_in_text(HINTS_OF_HARM)} NOT {_INDEXED})"
    harm = ('"adverse effects"[sh]', '"poisoning"[sh]', _INDUCED, '"case reports"[pt]', not_indexed)
    named = query.to_boolean(_in_text, (*harm, *map(_in_text, HARM_WORDS)))
    # A text word is also found inside a heading with a salt, such as "Quetiapine Fumarate".
    usual = query.generic_names[:1]
    any_salt = [f'("{usual[0]}"[Text Word] AND {_INDUCED})'] if usual in query.drug_names else []
    return f"{any_of([f'({named})', *_coded(query), *any_salt])} NOT {_ANIMALS_ONLY}"


def most_telling(query: SearchQuery) -> list[str]:
    """Parts of the search for harm, in the order to read them when the whole is too large."""
    blamed = any_of([_INDUCED, *_coded(query)])
    parts = (f"(({_CASE} AND {blamed}) OR ({_CASE} NOT {_INDEXED}))", _CASE, blamed)
    return [f"({query.to_boolean(_in_text, [part])}) NOT {_ANIMALS_ONLY}" for part in parts]


def _coded(query: SearchQuery) -> list[str]:
    qualifiers = ("adverse effects", "poisoning")
    return [f'"{name}/{qualifier}"[MeSH Terms]' for name in query.generic_names for qualifier in qualifiers]


def _in_text(phrase: str) -> str:
    return f'"{phrase}"[Title/Abstract]'


def _any_in_text(phrases: Iterable[str]) -> str:
    return any_of(list(map(_in_text, phrases)))
