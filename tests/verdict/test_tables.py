"""Quotes of table rows, with their headers and incidence."""

import pytest

from labelgap.core.label import Incidence, TableCell
from labelgap.core.settings import load_settings
from labelgap.labels.formats.spl import parse_xml, spl_text
from labelgap.store.store import Store

OWN = {"ingredients": ("examplin",)}


def table(*rows):
    cells = ("".join(c if c.startswith("<td") else f"<td>{c}</td>" for c in row) for row in rows)
    return spl_text(parse_xml(f"<text><table><tr>{'</tr><tr>'.join(cells)}</tr></table></text>".encode()))


@pytest.fixture
def quote(verdict):
    return lambda text, term="nausea": verdict(term, about=OWN, adverse_reactions=text).match


def test_a_row_is_quoted_with_its_title_and_headers(quote):
    found = quote("Table 1: Reactions\nReaction\tExamplin (N=90) %\tPlacebo %\nRash\t3\t1\nNausea b\t12\t<1")
    assert (found.table, found.text) == ("Table 1: Reactions", "Nausea b 12 <1")
    assert found.cells == (TableCell("Examplin (N=90) %", "12"), TableCell("Placebo %", "<1"))
    assert found.with_headers == "Nausea b | Examplin (N=90) %: 12; Placebo %: <1"
    assert found.incidence == Incidence("12% on the drug; <1% on placebo", 12, "placebo", 1)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Placebo\tExamplin\nNausea\t2%\t9%", "9% on the drug; 2% on placebo"),
        ("10 mg\t20 mg\tAny dose\tPlacebo\nNausea\t4%\t9%\t6%\t2%", "6% on the drug; 2% on placebo"),
        ("10 mg\t20 mg\nNausea\t4%\t9%", "4% to 9% on the drug, by dose or group"),
        ("Otherol n (%)\tExamplin n (%)\nNausea\t30 (15)\t8 (4.0)", "4.0% on the drug; 15% on Otherol"),
        (
            "Percent of patients\nExamplin\tPlacebo\n(N=9)\t(N=8)\nNausea\t7\t3",
            "7% on the drug; 3% on placebo",
        ),
        (
            "Examplin\tPlacebo\tHazard ratio\nRash\t1%\t1%\t1.0\nNausea\t5%\t4%",
            "5% on the drug; 4% on placebo",
        ),
        ("Examplin\tExamplin plus otherol\nNausea\t5%\t40%", "5% on the drug"),
        ("The commonest were rash (3%) and nausea (12%).", "12% on the drug"),
        ("Rash and nausea (12% vs 4% with placebo) occurred.", "12% on the drug; 4% on placebo"),
        ("Nausea occurred in 2% on placebo and 8% on Examplin.", "8% on the drug; 2% on placebo"),
        # Counts, rates of stopping, several trials, unknown groups and thresholds are no incidence.
        ("Examplin (N=20)\tPlacebo (N=20)\nNausea\t4\t2", None),
        ("Table 2: Reactions leading to discontinuation\nExamplin\tPlacebo\nNausea\t2%\t1%", None),
        ("Examplin\tPlacebo\tExamplin\tPlacebo\nNausea\t2%\t1%\t9%\t3%", None),
        ("Group A\tGroup B\nNausea\t2%\t1%", None),
        ("Examplin\tPlacebo\nAll\tSevere\tAll\tSevere\nNausea\t9%\t1%\t3%\t0%", None),
        ("Patients discontinued for nausea (2%) and rash (1%).", None),
        ("Nausea occurred in 3% and 1% on placebo and Examplin, respectively.", None),
        ("Nausea occurred in at least 5%, and 2% more than on placebo.", None),
    ],
)
def test_incidence(quote, text, said):
    found = quote(text).incidence
    assert (found and found.text) == said


def test_the_table_of_all_reactions_is_quoted_before_that_of_stopping(quote):
    rows = "Examplin\tPlacebo\nNausea\t{}%\t1%\n".format
    assert (
        quote(f"Table 1: Discontinuations\n{rows(2)}Table 2: Reactions\n{rows(20)}").incidence.drug_percent
        == 20
    )


def test_merged_headers_stand_over_each_of_their_columns(quote):
    text = table(
        ['<td rowspan="2">Reaction</td>', '<td colspan="2">Examplin</td>', '<td colspan="2">Placebo</td>'],
        ["All grades (%)", "Grade 3 (%)", "All grades (%)", "Grade 3 (%)"],
        ["Nausea<footnote>Includes retching.</footnote>", "25", "2", "10", "1"],
    )
    assert quote(text).cells[2] == TableCell("Placebo All grades (%)", "10")
    assert quote(text).incidence.text == "25% on the drug; 10% on placebo"
    assert text.endswith("\nIncludes retching.")


def test_reactions_stacked_in_one_cell_become_rows():
    text = table(["", "Examplin", "Placebo"], ["Digestive System<br/>Nausea<br/>Ileus", "8<br/>2", "3<br/>0"])
    assert text == "Examplin\tPlacebo\nDigestive System\nNausea\t8\t3\nIleus\t2\t0"


def test_stacked_figures_that_do_not_pair_up_go_with_no_reaction(quote):
    text = table(["", "Examplin %", "Placebo %"], ["Nausea<br/>Ileus<br/>Rash", "8<br/>2", "3<br/>0"])
    assert (quote(text).text, quote(text).incidence) == ("Nausea", None)


def test_no_effect_is_made_of_two_rows(verdict):
    text = table(["System", "Reactions"], ["Other", "Dry Mouth<br/>Pain<br/>Rash"])
    assert verdict("mouth pain", adverse_reactions=text).status != "listed"


def test_a_label_stored_with_its_tables_laid_out_otherwise_is_known(database, label):
    store = Store(load_settings())
    old = label(adverse_reactions="Examplin\tPlacebo\n(N=9)\t(N=8)\nNausea\t7\t3")
    new = label(adverse_reactions="Examplin (N=9)\tPlacebo (N=8)\nNausea\t7\t3")
    changed = label(adverse_reactions="Examplin (N=9)\tPlacebo (N=8)\nRash\t7\t3")
    assert [store.labels.add("examplin", each, "file") for each in (old, new, changed)] == [True, False, True]
