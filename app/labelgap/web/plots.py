"""The geometry of the small plots, in percent of their width or height. Templates draw them as SVG."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from labelgap.findings.disproportion import Interval
from labelgap.findings.report import Finding
from labelgap.models.versions import ModelVersion, ScoreComparison

# A ratio's axis runs from 1/REACH to REACH, on a log scale.
REACH = 20
YEARS_SHOWN = 20
# The least size of a bar, so that one report beside a thousand can still be seen.
LEAST_PERCENT = 4
# The least count at the top of a trend's scale, so that one report a year doesn't look like a surge.
LEAST_PEAK = 4


@dataclass(frozen=True, slots=True)
class Bar:
    name: str
    count: int
    start: float
    size: float


def stacked(counts: Mapping[str, int], most: int) -> list[Bar]:
    """Returns the counts as bars laid end to end, on a scale where a total of `most` fills the plot."""
    total, start, bars = sum(counts.values()), 0.0, []
    for name, count in counts.items():
        size = _percent(total, most) * count / total
        bars.append(Bar(name, count, round(start, 1), round(size, 1)))
        start += size
    return bars


def years(findings: Iterable[Finding]) -> range:
    """The range of years to plot for all these findings, so that their trends can be compared."""
    dated = {year for finding in findings for year in finding.counts.by_year}
    return range(max(min(dated), max(dated) - YEARS_SHOWN + 1), max(dated) + 1) if dated else range(0)


def columns(by_year: Mapping[int, int], axis: Sequence[int]) -> list[Bar]:
    most = max([LEAST_PEAK, *by_year.values()])
    return [
        Bar(str(year), by_year[year], round(100 * place / len(axis), 1), _percent(by_year[year], most))
        for place, year in enumerate(axis)
        if year in by_year
    ]


def placed(ratio: Interval) -> Interval:
    return Interval(on_axis(ratio.value), on_axis(ratio.low), on_axis(ratio.high))


def on_axis(ratio: float) -> float:
    return round(50 + 50 * max(-1.0, min(1.0, math.log(ratio, REACH))), 1)


def _percent(count: int, most: int) -> float:
    return round(max(LEAST_PERCENT, 100 * count / most), 1)


@dataclass(frozen=True, slots=True)
class Point:
    """One retrained model's score on one test set. Heights are measured from the top."""

    version: ModelVersion
    trial: ScoreComparison
    x: float
    serving: float
    candidate: float

    @property
    def after(self) -> float:
        """The height of whichever model was in use after the comparison."""
        return self.serving if self.version.worse_on else self.candidate


@dataclass(frozen=True, slots=True)
class Chart:
    # The height of each percentage that is marked on the axis.
    ticks: dict[int, float]
    lines: dict[str, list[Point]]
    # The width given to each version. Its line starts at the score of the model it was compared with.
    step: float


def figures(versions: Sequence[ModelVersion]) -> Chart:
    trials = [(at, v, name, trial) for at, v in enumerate(versions, 1) for name, trial in v.trials.items()]
    least = min(min(trial.serving, trial.candidate) for *_, trial in trials)
    floor, step = min(90, int(least // 10 * 10)), 100 / len(versions)

    def height(figure: float) -> float:
        return round(100 * (100 - figure) / (100 - floor), 1)

    lines: dict[str, list[Point]] = {}
    for at, version, name, trial in trials:
        point = Point(version, trial, round(at * step, 1), height(trial.serving), height(trial.candidate))
        lines.setdefault(name, []).append(point)
    return Chart({tick: height(tick) for tick in range(floor, 101, 10 if floor < 80 else 5)}, lines, step)
