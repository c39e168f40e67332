"""A small home with three statins and three other drugs, whose labels and reviews are invented."""

from tests.label_servers import Sample, spl_section
from tests.product import LABEL, REVIEWS, import_rows, labelgap
from tests.servers import Record

STATIN_REACTIONS = "Myalgia, diarrhea, alopecia and pancreatitis were reported."
LABELS = [
    LABEL,
    Sample("Zocor", ("simvastatin",), STATIN_REACTIONS),
    Sample("Pravachol", ("pravastatin sodium",), STATIN_REACTIONS),
    Sample("Zestril", ("lisinopril",), "Dizziness was reported."),
    Sample("Norvasc", ("amlodipine besylate",), "Flushing was reported."),
    Sample("Coumadin", ("warfarin sodium",), "Rash was reported."),
]


def _trial(brand, *rows):
    lines = [("Adverse Reaction", f"{brand} (N=900) %", "Placebo (N=880) %"), *rows]
    cells = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in line)}</tr>" for line in lines)
    return spl_section("34084-4", "6.1 Clinical Trials Experience", f"<table><tbody>{cells}</tbody></table>")


MORE_SECTIONS = {
    "Zestril": _trial("Zestril", ("Cough", "7.5", "1.0"), ("Fatigue", "3.0", "2.0")),
    "Norvasc": _trial("Norvasc", ("Cough", "2.0", "2.4"), ("Fatigue", "3.0", "2.0")),
    "Zocor": spl_section("90375-7", "6.2 Postmarketing Experience", "Cough and tinnitus were reported."),
    "Coumadin": spl_section("34066-1", "WARNING: BLEEDING RISK", "Coumadin can cause major bleeding."),
}
MORE_REVIEWS = [
    "It gave me hiccups all day.",
    "Luckily I had no hair loss at all with this medicine.",
    {"drug": "Coumadin", "text": "It gave me terrible nosebleeds."},
]
PAPERS = [
    Record(
        "5",
        "Atorvastatin-induced alopecia",
        "A woman developed alopecia after atorvastatin.",
        types=("Case Reports",),
    ),
    Record("6", "Atorvastatin for baldness", "Atorvastatin was given to treat baldness in twenty men."),
    Record("7", "Atorvastatin-induced tinnitus", "We report tinnitus caused by atorvastatin in a man."),
]


def fill_home(folder):
    import_rows(folder, [*REVIEWS, *MORE_REVIEWS])
    (labels := folder / "labels").mkdir()
    for label in LABELS:
        (labels / f"{label.brand}.xml").write_text(
            label.xml(MORE_SECTIONS.get(label.brand, "")), encoding="utf-8"
        )
    assert labelgap("import", "labels", labels).code == 0


def ask(*words):
    return labelgap("ask", *words, "--json").json


def about(drug, effect, *options):
    [answer] = ask(drug, "--effect", effect, *options)["drugs"]
    return answer
