"""A table of FAERS cases, after a spreadsheet or a data frame has saved it again."""

import datetime

import pytest

from tests.faers.test_imported import counted
from tests.product import labelgap


@pytest.fixture
def load(tmp_path):
    def imported(*rows, options=()):
        (tmp_path / "cases.csv").write_text("\n".join(["case;version;received;drug;event", *rows]))
        return labelgap("import", "faers", tmp_path / "cases.csv", "--json", *options)

    return imported


def received_before_march():
    return counted(before=datetime.date(2024, 3, 1)).summary.reports


@pytest.mark.parametrize(
    "dates",
    [("31/01/2024", "05/02/2024"), ("05.02.2024", "31.01.2024"), ("1/31/24", "2/5/24"), ("45322", "45327")],
)
def test_dates_follow_the_tables_own_order(load, dates):
    assert load(*(f"{case};1;{date};Lipitor;Gout" for case, date in enumerate(dates))).code == 0
    assert received_before_march() == 2


def test_day_and_month_are_never_guessed(load):
    row = "1;1;05/02/2024;Lipitor;Gout"
    refused = load(row)
    assert (refused.code, "--day-first" in refused.err) == (2, True)
    assert load(row, options=["--day-first"]).code == 0
    assert received_before_march() == 1


def test_an_unreadable_date_is_reported_and_its_case_kept(load):
    result = load("1;1;spring;Lipitor;Gout", "2;1;Not Specified;Lipitor;Gout").json
    assert (result["selected_cases"], result["notes"][0].endswith("could not be read: 1.")) == (2, True)


def test_a_number_is_the_same_case_however_it_is_written(load):
    rows = ["1001.0;2.0;;Lipitor;Gout", "1,001;1;;Zoloft;Gout", "1 001;1;;Zoloft;Gout", "-;;;Zoloft;Gout"]
    result = load(*rows).json
    assert (result["selected_cases"], result["bad_rows"], counted().summary.reports) == (1, 1, 1)


def test_rounded_case_numbers_are_refused(load):
    refused = load("2.1E+07;1;;Lipitor;Gout")
    assert (refused.code, "rounded the case number" in refused.err) == (2, True)
