"""How much of the indexed harm the default query finds, and the time of a whole search.

python -m benchmarks.literature DATA            # the query's recall
python -m benchmarks.literature DATA --timing   # `labelgap find`, on the first day and the next

Both ask a PubMed on loopback that evaluates the query over the abstracts and their MeSH terms.
"""

import asyncio
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.harness import data_folder, json_lines, scratch_home
from labelgap.core.drug import Drug
from labelgap.core.settings import Settings
from labelgap.drugs.catalog import Catalog
from labelgap.findings.report import Report
from labelgap.findings.request import USUAL_PAPERS
from labelgap.sources.net.http import HttpClient
from labelgap.sources.search.pubmed import INTERVAL
from labelgap.sources.search.pubmed_query import search_term
from labelgap.sources.search.query import DrugQuery, search_queries
from labelgap.sources.search.searching import SourceResult, search
from tests.pubmed_index import IndexedPubMed
from tests.servers import EuropePmc, Record

LEAST_PAPERS = 5
NEW_A_DAY = 5
# No drug has 2,000 of these abstracts, so the timing gives those on other drugs this one's name.
TIMED = "atorvastatin"


def indexed_records(data: Path) -> list[Record]:
    """The abstracts that have NLM's headings with their qualifiers. None has its publication types."""
    return [
        Record(
            row["pmid"],
            row["title"] or "",
            row["abstract"] or "",
            year=int(row["year"] or 2000),
            mesh=tuple("/".join(filter(None, (one["descriptor"], one["qualifier"]))) for one in row["mesh"]),
        )
        for row in json_lines(data / "text/abstracts_mesh.jsonl.gz")
    ]


def all_records(data: Path) -> list[Record]:
    """Those, and the others as if not indexed yet, since their headings lack the qualifiers."""
    rows = json_lines(data / "text/abstracts.jsonl.gz")
    others = [Record(row["pmid"], row["title"] or "", row["abstract"] or "", year=2000) for row in rows]
    return list({record.pmid: record for record in [*others, *indexed_records(data)]}.values())


def harm_by_drug(records: list[Record], catalog: Catalog) -> dict[Drug, set[str]]:
    """The keys of the papers on humans that are indexed with each drug's adverse effects."""
    found: dict[Drug, set[str]] = defaultdict(set)
    for record in (record for record in records if "Humans" in record.mesh):
        for heading, _, qualifier in (entry.partition("/") for entry in record.mesh):
            if qualifier == "adverse effects" and (drug := catalog.lookup(heading)):
                found[catalog.resolve(drug.key)].add(f"pmid:{record.pmid}")
    return {drug: keys for drug, keys in found.items() if len(keys) >= LEAST_PAPERS}


async def searched(url: str, drug: Drug) -> SourceResult:
    async with HttpClient(Settings(pubmed_url=url, offline=False)) as network:
        query = DrugQuery(drug.name, drug.ingredients, drug.brands)
        return await search(network, "pubmed", query, USUAL_PAPERS, lambda *_: None)


def recall(data: Path) -> None:
    records = indexed_records(data)
    gold = harm_by_drug(records, Catalog({}))
    for title, served in (("indexed", records), ("not indexed yet", [replace(r, mesh=()) for r in records])):
        right = total = 0
        with IndexedPubMed(served) as pubmed:
            for drug, keys in sorted(gold.items(), key=lambda item: -len(item[1])):
                result = asyncio.run(searched(pubmed.url, drug))
                found = keys & {document.key for document in result.documents}
                right, total = right + len(found), total + len(keys)
                print(f"  {drug.key:<24} {len(found):3} of {len(keys):3}, among {result.available} hits")
        print(f"{title}: {right} of {total} papers on {len(gold)} drugs, {right / total:.1%}")


def renamed(records: list[Record], catalog: Catalog) -> Iterator[Record]:
    """Each abstract whose title names a drug, with the timed drug's name in its place."""
    names = {name for name in catalog.text_names() if name.islower()}
    for record in records:
        if name := next((word for word in record.title.lower().split() if word in names), None):
            title, abstract, *mesh = (
                text.replace(name, TIMED).replace(name.capitalize(), TIMED.capitalize())
                for text in (record.title, record.abstract, *record.mesh)
            )
            yield replace(record, title=title, abstract=abstract, mesh=tuple(mesh))


def timing(data: Path) -> None:
    records = list(renamed(all_records(data), Catalog({})))
    term = search_term(search_queries(DrugQuery(TIMED, (TIMED,)))[-1])
    with IndexedPubMed(records) as everything:
        found = everything.hits(term)
    hits = [record for record in records if record.pmid in found][: USUAL_PAPERS + NEW_A_DAY]
    with (
        IndexedPubMed(hits[NEW_A_DAY:]) as pubmed,
        EuropePmc() as europepmc,
        scratch_home(pubmed_url=pubmed.url, europepmc_url=europepmc.url, retry_wait_seconds="0") as home,
    ):
        home.prepare(data)
        for day in ("first day", "next day"):
            asked, fetched = len(pubmed.requests), len(pubmed.fetched)
            cost = home.run("find", TIMED, "--refresh", "--json")
            source = Report.model_validate_json(cost.out).sources[0]
            calls = len(pubmed.requests) - asked
            print(f"{day:<10} {cost}: {source.extent}, {len(pubmed.fetched) - fetched:,} records fetched")
            print(
                f"{'':<10} {calls} calls to PubMed, whose spacing alone takes {(calls - 1) * INTERVAL:.1f} s"
            )
            pubmed.add(*(replace(record, year=2030) for record in hits[:NEW_A_DAY]))


def main() -> None:
    timed = sys.argv[2:] == ["--timing"] and sys.argv.pop()
    (timing if timed else recall)(data_folder(__doc__))


if __name__ == "__main__":
    main()
