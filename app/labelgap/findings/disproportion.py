"""How much more often an effect is said of one drug than of the others."""

import math
from dataclasses import dataclass

Z_95 = 1.959964


@dataclass(frozen=True, slots=True)
class Interval:
    """An estimate with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Disproportion:
    """`a` and `b`: this drug's reports with and without the effect. `c` and `d`: the other drugs'."""

    a: int
    b: int
    c: int
    d: int
    prr: Interval
    ror: Interval
    ic: Interval


def disproportion(a: int, b: int, c: int, d: int) -> Disproportion:
    # Haldane's correction keeps the ratios finite when a cell is empty.
    cells = [cell + (0.5 if 0 in (a, b, c, d) else 0) for cell in (a, b, c, d)]
    return Disproportion(a, b, c, d, _prr(*cells), _ror(*cells), _information_component(a, b, c, d))


def _prr(a: float, b: float, c: float, d: float) -> Interval:
    return _ratio((a / (a + b)) / (c / (c + d)), variance=1 / a - 1 / (a + b) + 1 / c - 1 / (c + d))


def _ror(a: float, b: float, c: float, d: float) -> Interval:
    return _ratio(a * d / (b * c), variance=1 / a + 1 / b + 1 / c + 1 / d)


def _ratio(value: float, variance: float) -> Interval:
    spread = math.exp(Z_95 * math.sqrt(variance))
    return Interval(value, value / spread, value * spread)


def _information_component(a: int, b: int, c: int, d: int) -> Interval:
    """The shrunk observed-to-expected ratio in bits, with Norén's closed-form credibility interval."""
    observed = a + 0.5
    value = math.log2(observed / ((a + b) * (a + c) / (a + b + c + d) + 0.5))
    root = observed**-0.5
    return Interval(value, value - 3.3 * root - 2 * root**3, value + 2.4 * root - 0.5 * root**3)
