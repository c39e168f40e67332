"""How the database grows with nightly online checks of 50 one-ingredient drugs that don't change.

python -m benchmarks.watch_growth DATA

Each night is one `labelgap watch run` against services on loopback, after which the stored runs are dated
back by a day. Lipitor has all its reviews, and each other drug has 20. The labels are invented.
"""

from collections import defaultdict

from benchmarks.harness import Rows, data_folder, reviews, scratch_home
from benchmarks.literature import indexed_records
from labelgap.drugs.catalog import Catalog
from labelgap.store.pruning import DAY_SECONDS, REPEATED_DAYS
from tests.label_servers import DailyMed, OpenFda, Sample
from tests.pubmed_index import IndexedPubMed
from tests.servers import EuropePmc

DRUGS, REVIEWS, PAPERS, NIGHTS = 50, 20, 100, REPEATED_DAYS + 3


def most_reviewed(rows: Rows) -> dict[str, Rows]:
    catalog, by_product = Catalog({}), defaultdict(list)
    for row in rows:
        by_product[row["drug"]].append(row)
    chosen = {"atorvastatin": by_product["Lipitor Oral"]}
    for product in sorted(by_product, key=lambda product: -len(by_product[product])):
        if len(chosen) < DRUGS and (drug := catalog.lookup(product)) and len(drug.ingredients) == 1:
            chosen.setdefault(drug.key, by_product[product][:REVIEWS])
    return chosen


def main() -> None:
    data = data_folder(__doc__)
    drugs = most_reviewed(reviews(data))
    labels = [Sample(drug, (drug,)).record() for drug in drugs]
    with (
        IndexedPubMed(indexed_records(data)[:PAPERS]) as pubmed,
        EuropePmc() as europepmc,
        OpenFda(labels, events={"NAUSEA": 50}) as openfda,
        DailyMed() as dailymed,
        scratch_home(
            pubmed_url=pubmed.url,
            europepmc_url=europepmc.url,
            openfda_url=openfda.url,
            dailymed_url=dailymed.url,
            retry_wait_seconds="0",
            workers="1",
        ) as home,
    ):
        home.prepare(data)
        home.load(row for rows in drugs.values() for row in rows)
        home.run("watch", "add", *drugs)
        for night in range(1, NIGHTS + 1):
            cost = home.run("watch", "run", "--json")
            times = (f"{name} = {name} - {DAY_SECONDS}" for name in ("created", "lease", "finished"))
            home.sql(f"UPDATE run SET {', '.join(times)}")
            [(runs, results)] = home.sql("SELECT count(*), (SELECT count(*) FROM result) FROM run")
            print(f"night {night:2} {cost}: {runs} runs, {results} results, {home.megabytes():.3f} MB")


if __name__ == "__main__":
    main()
