import math
from dataclasses import astuple

import pytest

from labelgap.findings.disproportion import disproportion


def test_ratios_and_intervals_of_a_worked_table():
    table = disproportion(20, 80, 100, 1900)
    assert astuple(table.prr) == pytest.approx((4.0, 2.586, 6.187), abs=0.001)
    assert astuple(table.ror) == pytest.approx((4.75, 2.797, 8.067), abs=0.001)
    assert table.ic.value == pytest.approx(math.log2(20.5 / (100 * 120 / 2100 + 0.5)))


def test_the_closed_form_interval_is_near_the_exact_gamma_quantiles():
    # The 2.5% and 97.5% quantiles of Gamma(20.5, 1) are 12.607 and 30.280.
    ic, expected = disproportion(20, 80, 100, 1900).ic, 100 * 120 / 2100 + 0.5
    assert (ic.low, ic.high) == pytest.approx(
        (math.log2(12.607 / expected), math.log2(30.28 / expected)), abs=0.06
    )


@pytest.mark.parametrize("cells", [(3, 7, 0, 500), (2, 0, 5, 90), (1, 0, 0, 1), (1, 4, 9, 0)])
def test_an_empty_cell_gives_finite_figures(cells):
    table = disproportion(*cells)
    assert all(math.isfinite(x) for interval in (table.prr, table.ror, table.ic) for x in astuple(interval))
    assert (table.a, table.b, table.c, table.d) == cells
