"""A table of results that prints as Markdown or JSON, and precision, recall and F1."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

Cell = str | int | float


@dataclass(frozen=True, slots=True)
class ResultTable:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def records(self) -> Iterator[dict[str, Cell]]:
        for row in self.rows:
            yield {"table": self.title, **dict(zip(self.columns, row, strict=True))}

    def markdown(self) -> str:
        lines = [self.columns, ["---"] * len(self.columns), *self.rows]
        return f"### {self.title}\n\n" + "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


@dataclass(frozen=True, slots=True)
class Score:
    right: int
    wrong: int
    missed: int

    @classmethod
    def of(cls, said: Sequence[bool], truth: Sequence[bool]) -> "Score":
        counts = Counter(zip(said, truth, strict=True))
        return cls(counts[True, True], counts[True, False], counts[False, True])

    def figures(self) -> tuple[float, float, float]:
        """Precision, recall and F1, in percent."""
        claimed, gold = self.right + self.wrong, self.right + self.missed
        precision, recall, f1 = (
            round(100 * self.right / total, 1) if total else 0.0
            for total in (claimed, gold, (claimed + gold) / 2)
        )
        return precision, recall, f1
