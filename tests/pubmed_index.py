"""A PubMed on loopback that evaluates each query over the records that it is given.

    with IndexedPubMed([Record("1", "Hiccups", mesh=("Humans", "Zorvatin/adverse effects"))]) as pubmed:
        settings = Settings(pubmed_url=pubmed.url)

As in PubMed, operators apply from left to right, and a phrase that no record holds is left out of the query
with a warning. It has no MeSH tree and no entry terms, so a heading matches only by its own name. A field tag
that it does not know is an error, so that a mistyped query cannot pass.
"""

import datetime
import re
from functools import cache

from tests.servers import PubMed

_TOKEN = re.compile(r'[()]|\b(?:AND|OR|NOT)\b|(?:"([^"]*)"|([^\s()"\[]+))(?:\[([^\]]*)\])?')
_TAGS = {
    **dict.fromkeys(("tiab", "title/abstract"), "text"),
    **dict.fromkeys(("ti", "title"), "title"),
    **dict.fromkeys(("tw", "text word", "all fields"), "words"),
    **dict.fromkeys(("mh", "mesh", "mesh terms"), "headings"),
    **dict.fromkeys(("sh", "subheading"), "qualifiers"),
    **dict.fromkeys(("pt", "publication type"), "types"),
    **dict.fromkeys(("dp", "pdat"), "published"),
    "sb": "subsets",
}
_FREE_TEXT = ("text", "title", "words")
_BROADER_QUALIFIER = {"poisoning": "adverse effects", "toxicity": "adverse effects"}
_OPERATORS = {"AND": frozenset.intersection, "OR": frozenset.union, "NOT": frozenset.difference}
_MOST_IDS = 9_999


class IndexedPubMed(PubMed):
    def __init__(self, records=()):
        super().__init__()
        self._fields = {}
        self._matching = cache(self._find)
        self.add(*records)

    def add(self, *records):
        """Adds records, or replaces those with the same ids."""
        self._records.update({record.pmid: record for record in records})
        self._fields.update({record.pmid: _fields(record) for record in records})
        self._matching.cache_clear()

    @property
    def fetched(self):
        """The ids whose records were asked for, in order."""
        return [pmid for request in self.asked("/efetch.fcgi") for pmid in request.params["id"].split(",")]

    def hits(self, term, unknown=None):
        """The ids that a query finds. The phrases that were left out are added to `unknown`."""
        tokens = list(_TOKEN.finditer(f"{term})"))[::-1]
        found = self._group(tokens, [] if unknown is None else unknown)
        if tokens:
            raise ValueError("unmatched parenthesis")
        return found or frozenset()

    def _search(self, request):
        params, unknown = request.params, []
        try:
            hits = [self._records[pmid] for pmid in self.hits(params["term"], unknown)]
        except (LookupError, ValueError) as error:
            return {"esearchresult": {"ERROR": f"Invalid query: {error}"}}
        if {"mindate", "maxdate"} <= params.keys():
            date = "entered" if params.get("datetype") == "edat" else "published"
            dates = f"{params['mindate']}:{params['maxdate']}"
            hits = [record for record in hits if _within(self._fields[record.pmid][date], dates)]
        by_date = params.get("sort") == "pub_date"
        hits.sort(key=lambda record: (record.year * by_date, int(record.pmid)), reverse=True)
        start = int(params.get("retstart", 0))
        ids = [record.pmid for record in hits[:_MOST_IDS][start : start + int(params.get("retmax", 20))]]
        warnings = {"quotedphrasesnotfound": unknown}
        return {"esearchresult": {"count": str(len(hits)), "idlist": ids, "warninglist": warnings}}

    def _group(self, tokens, unknown):
        """Reads up to the closing parenthesis. None stands for a part that was left out."""
        found, operator = None, "AND"
        while (token := tokens.pop())[0] != ")":
            if token[0] in _OPERATORS:
                operator = token[0]
                continue
            part = self._group(tokens, unknown) if token[0] == "(" else self._term(token, unknown)
            if part is not None and found is not None:
                found = _OPERATORS[operator](found, part)
            elif part is not None and operator != "NOT":
                found = part
            operator = "AND"
        return found

    def _term(self, token, unknown):
        field = _TAGS[(token[3] or "all fields").lower()]
        found = self._matching(field, (token[1] or token[2]).lower())
        if field in _FREE_TEXT and not found:
            unknown.append(token[0])
            return None
        return found

    def _find(self, field, value):
        if field == "published":
            return frozenset(pmid for pmid, own in self._fields.items() if _within(own[field], value))
        if field in _FREE_TEXT:
            value = _words(value).rstrip() if value.endswith("*") else _words(value)
        return frozenset(pmid for pmid, own in self._fields.items() if value in own[field])


def _fields(record):
    headings, qualifiers = set(), set()
    for heading, _, qualifier in (entry.lower().partition("/") for entry in record.mesh):
        own = set(filter(None, (qualifier, _BROADER_QUALIFIER.get(qualifier))))
        headings |= {heading, *(f"{heading}/{one}" for one in own)}
        qualifiers |= own
    text = f"{_words(record.title)}|{_words(record.abstract)}"
    published = datetime.date(record.year, 1, 1)
    return {
        "title": _words(record.title),
        "text": text,
        "words": "|".join([text, *map(_words, record.mesh)]),
        "headings": headings,
        "qualifiers": qualifiers,
        "types": {name.lower() for name in record.types},
        "subsets": {"all", "medline"} if record.mesh else {"all"},
        "published": published,
        "entered": record.entered or published,
    }


def _words(text):
    return f" {' '.join(re.findall('[a-z0-9]+', text.lower()))} "


def _within(date, dates):
    """`dates` is a year, a month or a day such as 2020/05/31, or two with a colon between."""
    first, _, last = dates.partition(":")
    low, high = ([int(part) for part in end.split("/")] for end in (first, last or first))
    own = [date.year, date.month, date.day]
    return low <= own[: len(low)] and own[: len(high)] <= high
