"""How often `labelgap read` is right: python -m benchmarks.reader_accuracy DATA

It takes the files of DATA/cases that end in .mentions.jsonl, .pairs.jsonl and .reporter.jsonl.
"""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from benchmarks.harness import Home, data_folder, scratch_home

# A span that is longer than the true one by more characters than this has not found it.
SLACK = 30

Row = dict[str, Any]
Span = tuple[int, int]


def touches(one: Span, others: list[Span]) -> bool:
    return any(max(one[0], other[0]) < min(one[1], other[1]) for other in others)


def harms(answer: Row) -> Iterator[Row]:
    return (mention for mention in answer["mentions"] if mention["role"] == "adverse")


def count_mentions(case: Row, answer: Row) -> Counter[str]:
    """Each true span can be found once. A second piece of it is neither right nor wrong."""
    true, unscored = case["adverse"], case.get("unscored", [])
    said = sorted({(mention["start"], mention["end"]) for mention in harms(answer)})
    said = [span for span in said if touches(span, true) or not touches(span, unscored)]
    counts, unfound = Counter(true=len(true), illnesses=len(case["other"])), list(true)
    for start, end in said:
        fitting = (t for t in unfound if touches(t, [(start, end)]) and end - start <= t[1] - t[0] + SLACK)
        if found := next(fitting, None):
            unfound.remove(found)
            counts["right"] += 1
        else:
            counts["wrong"] += all(start < first or last < end for first, last in true)
    counts["blamed"] = sum(touches(other, said) and not touches(other, true) for other in case["other"])
    return counts


def count_pairs(case: Row, answer: Row) -> Counter[str]:
    def concepts(found: Row, kind: str) -> list[str]:
        under = [ids for *span, ids in case[kind] if touches((found["start"], found["end"]), [tuple(span)])]
        return [id_ for ids in under for id_ in ids] or [found["text"].lower()]

    said, true = set[tuple[str, str]](), {(drug, effect) for drug, effect in case["pairs"]}
    for name, harm in product(answer["drugs"], harms(answer)):
        if name["drug"] == harm["drug"]:
            said.update(product(concepts(name, "chemicals"), concepts(harm, "diseases")))
    return Counter(right=len(said & true), wrong=len(said - true), true=len(true))


def count_reporter(case: Row, answer: Row) -> Counter[str]:
    said, true = answer["reporter"] == "patient", case["first_hand"]
    return Counter(right=said and true, wrong=said and not true, true=true)


def read(file: Path, home: Home) -> Iterator[tuple[Row, Row]]:
    cases = [json.loads(line) for line in file.read_bytes().splitlines()]
    asked = home.folder / "texts.jsonl"
    asked.write_text("".join(json.dumps({"text": c["text"], "drug": c.get("drug")}) + "\n" for c in cases))
    answers = home.run("read", asked, "--json").out.rstrip("\n").split("\n")
    return zip(cases, map(json.loads, answers), strict=True)


def figures(counts: Counter[str]) -> str:
    right, said, true = counts["right"], counts["right"] + counts["wrong"], counts["true"]
    shares = {"precision": right / said, "recall": right / true, "F1": 2 * right / (said + true)}
    if counts["illnesses"]:
        shares["illness"] = counts["blamed"] / counts["illnesses"]
    return "; ".join(f"{name} {100 * share:.1f}" for name, share in shares.items())


def main() -> None:
    cases = data_folder(__doc__) / "cases"
    with scratch_home() as home:
        for kind, count in (
            ("mentions", count_mentions),
            ("pairs", count_pairs),
            ("reporter", count_reporter),
        ):
            for file in sorted(cases.glob(f"*.{kind}.jsonl")):
                print(f"{file.stem}: {figures(sum((count(*pair) for pair in read(file, home)), Counter()))}")


if __name__ == "__main__":
    main()
