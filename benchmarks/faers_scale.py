"""How long one drug's FAERS counts take among 20 million generated cases.

    python -m benchmarks.faers_scale DATA

The cases are generated inside DuckDB and stored by the import's own code, so reading files is not measured.
"""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.harness import LABEL, data_folder, scratch_home
from labelgap.core.settings import Settings
from labelgap.run.faers_counts import from_imported, stored_background
from labelgap.run.workspace import Workspace
from labelgap.store.faers import cases_file, changing_cases

CASES, CASES_A_FILE, DRUGS, TERMS = 20_000_000, 2_000_000, 50_000, 20_000
# A case has one or two suspects and one to five events. Both are skewed, so that the commonest drug is a
# suspect in about 4% of cases, as the commonest in FAERS is. It has a hundred events of its own.
_GENERATE = f"""
INSERT INTO staged BY NAME
WITH picks AS (
    SELECT id, n, floor({DRUGS} * pow(hash(id * 8 + n) % 1000003 / 1000003, 3))::INT AS drug,
        floor({TERMS} * pow(hash(-id * 8 - n) % 1000003 / 1000003, 4))::INT AS event
    FROM range($first, $last) cases(id), range(5) slots(n) WHERE n <= id % 5
)
SELECT id::VARCHAR AS case_id, 1 AS version, DATE '2004-01-01' + (id // 3000)::INT AS received,
    CASE WHEN n > id % 2 THEN NULL WHEN drug = 0 THEN 'atorvastatin calcium' ELSE 'drug ' || drug END AS drug,
    coalesce(known.name, 'term ' || event) AS event, id % 2 = 0 AS serious, id % 10 = 0 AS died,
    id % 7 = 0 AS dechallenge, true AS suspect
FROM picks LEFT JOIN known ON number = if(drug = 0 AND id % 4 = 0, event % 100 + 500, event)
"""


@contextmanager
def timed(step: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(
        f"{step}: {time.perf_counter() - wall:.2f} s ({time.process_time() - cpu:.2f} s of CPU)", flush=True
    )


def main() -> None:
    data = data_folder(__doc__)
    with scratch_home() as home:
        home.run("import", "labels", data / LABEL)
        workspace = Workspace(Settings(home=home.folder / "home"))
        store, resources, folder = workspace.store, workspace.resources(), workspace.settings.home
        names = [concept.name.lower() for concept in resources.vocabulary.concepts.values()]
        with timed(f"generating and storing {CASES:,} cases"), changing_cases(folder) as draft:
            known = "CREATE TEMP TABLE known AS FROM unnest(?) WITH ORDINALITY AS t(name, number)"
            draft.connection.execute(known, [names])
            for first in range(0, CASES, CASES_A_FILE):
                draft.connection.execute(_GENERATE, {"first": first, "last": first + CASES_A_FILE})
                draft.add_staged(f"part {first}", selected=False)
            with timed("of that, counting the background"):
                stored_background(draft, None, store, resources)
        print(f"on disk: {cases_file(folder).stat().st_size / 1e6:,.0f} MB")
        with timed("all 2x2 tables of the commonest drug"):
            faers = from_imported(resources.catalog.resolve("Lipitor"), None, folder, store, resources)
        assert faers
        print(f"{faers.summary.reports:,} cases, {len(faers.events):,} effects")
        for step in ("first find, which reads the label", "find --refresh"):
            cost = home.run("find", "Lipitor", "--offline", "--refresh", "--json")
            print(f"{step}: {cost}, {len(json.loads(cost.out)['faers_signals'])} signals")


if __name__ == "__main__":
    main()
