"""Invented FAERS cases, written in each layout, and a loopback openFDA that counts them."""

import csv
import random
import re
import zipfile
from collections import Counter
from dataclasses import dataclass

from tests.label_servers import NO_MATCH, OpenFda
from tests.product import LABEL

OURS = ("LIPITOR", "ATORVASTATIN CALCIUM", "ZORVA /01326101/ (ATORVASTATIN)")
OTHERS = ("METFORMIN", "SERTRALINE", "WARFARIN SODIUM", "AMLODIPINE BESYLATE\\ATORVASTATIN CALCIUM")
COMMON = ("Nausea", "Headache", "Dizziness", "Rash", "Cough")
# Two terms of one effect, a listed effect, no reaction, and what the drug is taken for.
WITH_OURS = ("Hiccups", "Alopecia", "Hair loss", "Myalgia", "Off label use", "Gout")


@dataclass(frozen=True)
class Case:
    id: int
    suspects: tuple
    events: tuple
    concomitant: tuple = ()
    version: int = 1
    outcome: str = ""
    dechallenge: str = ""
    received: str = "20220801"


def some_cases(count=400):
    chance = random.Random(1)

    def case(number):
        ours = chance.random() < 0.15
        events = [term for term in WITH_OURS if chance.random() < (0.4 if ours else 0.02)]
        return Case(
            1000 + number,
            suspects=tuple(chance.sample(OURS, 2) if ours else chance.sample(OTHERS, 1)),
            events=(chance.choice(COMMON), *events),
            concomitant=("LIPITOR",) * (not ours and chance.random() < 0.1),
            outcome=chance.choice(("", "", "HO", "DE")),
            dechallenge=chance.choice("YNU"),
        )

    return [case(number) for number in range(count)]


def recount(cases, *terms, roles=("suspects",), names=OURS):
    """The four cells for our drug and any of the terms."""
    cells = Counter(
        (any(n in names for role in roles for n in getattr(c, role)), any(t in c.events for t in terms))
        for c in cases
    )
    return [cells[True, True], cells[True, False], cells[False, True], cells[False, False]]


def cells(evidence):
    return [evidence["disproportion"][cell] for cell in "abcd"]


def _drugs(case):
    roles = [("SS" if n else "PS", name) for n, name in enumerate(case.suspects)]
    return list(enumerate([*roles, *(("C", name) for name in case.concomitant)], start=1))


def quarter(path, cases, year=2022, deleted=()):
    """A zip in that year's layout. Until 2012 a report was an ISR, and rows ended in a further "$"."""
    key, end = ("ISR", "$") if year < 2012 else ("primaryid$caseid", "")
    headers = {
        "DEMO": "ISR$CASE$FOLL_SEQ$FDA_DT" if end else f"{key}$caseversion$ fda_dt",
        "DRUG": f"\ufeff{key}$drug_seq$role_cod$drugname{'$prod_ai' * (year > 2013)}$dechal$rechal",
        "REAC": f"{key}$pt",
        "INDI": f"{key}${'' if end else 'indi_'}drug_seq$indi_pt",
        "OUTC": f"{key}$outc_cod{'e' * (year == 2012)}",
    }
    tables = {name: [header] for name, header in headers.items()}
    for c in cases:
        id_ = f"{c.version}{c.id}" if end else f"{c.id}{c.version}${c.id}"
        tables["DEMO"].append(f"{id_}${c.id}$${c.received}" if end else f"{id_}${c.version}${c.received}")
        for seq, (role, name) in _drugs(c):
            names = f'"AS TYPED${name}' if year > 2013 else name
            tables["DRUG"].append(f"{id_}${seq}${role}${names}${c.dechallenge}$")
            tables["INDI"] += [f"{id_}${seq}$Gout"] * (name in OURS)
        tables["REAC"] += [f"{id_}${event.upper() if end else event}" for event in c.events]
        tables["OUTC"] += [f"{id_}${c.outcome}"] * bool(c.outcome)
    with zipfile.ZipFile(path, "w") as archive:
        for name, (header, *lines) in tables.items():
            text = f"{header}\r\n" + "".join(f"{line}{end}\r\n" for line in lines)
            archive.writestr(f"ascii/{name}{year % 100:02}Q4.txt", text)
        if deleted:
            archive.writestr("Deleted/DELETE22Q4.txt", " \r\n" + "".join(f"{id_}\r\n" for id_ in deleted))
    return path


def xml_quarter(path, cases):
    def tags(**values):
        return "".join(f"<{name}>{value}</{name}>" for name, value in values.items())

    def report(c):
        drugs = (
            tags(
                drugcharacterization=1 + (role == "C"),
                medicinalproduct=name,
                drugindication="Gout" * (name in OURS),
                drugadditional=1 if c.dechallenge == "Y" else 3,
            )
            for _, (role, name) in _drugs(c)
        )
        patient = "".join(tags(reaction=tags(reactionmeddrapt=event)) for event in c.events)
        return tags(
            safetyreportversion=c.version,
            safetyreportid=c.id,
            receiptdate=c.received,
            serious=1 if c.outcome else 2,
            seriousnessdeath=1 if c.outcome == "DE" else 2,
            patient=patient + "".join(tags(drug=drug) for drug in drugs),
        )

    path.write_text(tags(ichicsr="".join(tags(safetyreport=report(case)) for case in cases)))
    return path


def plain_table(path, cases):
    header = ["CASEID", "caseversion", "DRUG", "role", "AE", "indication", "outcome", "dechal"]
    rows = (
        [c.id, c.version, name, role, event, "Gout" * (name in OURS), c.outcome, c.dechallenge]
        for c in cases
        for _, (role, name) in _drugs(c)
        for event in c.events
    )
    return _csv(path, [header, *rows])


def dashboard(path, cases):
    header = ["Case ID", "Suspect Product Names", "Suspect Product Active Ingredients", "Reactions"]
    outcomes = {"": "Non-Serious", "HO": "Hospitalized;Other Outcomes", "DE": "Died"}
    rows = (
        [c.id, "-", ";".join(c.suspects), ";".join(c.events), outcomes[c.outcome], "15-MAR-2024"]
        for c in cases
    )
    return _csv(path, [[*header, "Outcomes", "Latest FDA Received Date"], *rows])


def _csv(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


class CountingOpenFda(OpenFda):
    """Evaluates searches for drugs or reactions over the cases. A list of counts holds at most `most`."""

    def __init__(self, cases, most=999):
        super().__init__([LABEL.record()])
        self.cases, self.most, self.updated = cases, most, "2026-07-30"

    def _events(self, request):
        search = request.params.get("search", "")
        asked = {value.upper() for value in re.findall(r'"([^"]*)"', search)}
        hits = [case for case in self.cases if self._matches(case, search, asked)]
        if not hits:
            return NO_MATCH
        meta = {"last_updated": self.updated}
        if "count" not in request.params:
            return {"meta": meta | {"results": {"total": len(hits)}}, "results": [{}]}
        if "indication" in request.params["count"]:
            return {"meta": meta, "results": [{"term": "GOUT", "count": len(hits) // 2}]}
        counts = Counter(event.upper().replace("'", "^") for case in hits for event in case.events)
        return {"meta": meta, "results": [{"term": t, "count": n} for t, n in counts.most_common(self.most)]}

    def _matches(self, case, search, asked):
        if (last := re.search(r"TO (\d+)\]", search)) and case.received > last[1]:
            return False
        if "reactionmeddrapt" in search:
            return any(event.upper() in asked for event in case.events)
        return not asked or any(word in name for name in case.suspects + case.concomitant for word in asked)
