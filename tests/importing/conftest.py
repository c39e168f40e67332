import pytest

from tests.product import label_file, labelgap
from tests.resources import shared_resources  # noqa: F401


@pytest.fixture
def load(tmp_path):
    """Imports a table, given as its lines, and gives the counts."""

    def imported(*lines, options=()):
        (tmp_path / "sheet.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
        return labelgap("import", "documents", tmp_path / "sheet.csv", "--json", *options).json

    return imported


@pytest.fixture
def reports(tmp_path):
    """Gives the independent reports of an effect in a new search."""

    def count(effect="hair loss", drug="Lipitor", options=()):
        label = ("--label", label_file(tmp_path)) if drug == "Lipitor" else ()
        found = labelgap("find", drug, "--offline", "--json", "--min-reports", 1, *label, *options).json
        return sum(finding["reports"] for finding in found["findings"] if finding["effect"] == effect)

    return count
