"""The model-labelled texts in `sentences`: `reporter | drug | condition | marked text`."""

import re
from collections.abc import Iterator
from importlib.resources import files

from labelgap.core.document import Reporter
from labelgap.core.mention import Answer, DrugName, Role
from labelgap.reading.drugs.finder import DrugFinder
from labelgap_dictionaries.tables import DictionaryError, rows
from labelgap_training.tagger.examples import Example, KeyOf, Labelled, Source

_MARK = re.compile(
    r"\[(?P<words>[^\[\]]+)\]\((?P<tag>[AWINHUDBXMC])(?::(?P<links>\d+(?:,\d+)*))?(?P<hearsay>~?)\)"
)
_ROLES = {
    "A": Role.ADVERSE,
    "W": Role.ADVERSE,
    "I": Role.INDICATION,
    "N": Role.NEGATED,
    "H": Role.HYPOTHETICAL,
    "U": Role.UNRELATED,
    "B": Role.INDICATION,
    "X": Role.UNRELATED,
    "M": Role.ADVERSE,
    "C": Role.NEGATED,
}
_ANSWERS = {"B": Answer.WANTED, "X": Answer.NOT_AN_EFFECT, "M": Answer.ANIMAL, "C": Answer.COMPARATOR}


def keys_of(finder: DrugFinder) -> KeyOf:
    """A name that the tables lack is taken literally."""
    return lambda name: finder.identify(name) or name.lower()


def written(key_of: KeyOf) -> Iterator[Example]:
    for file in sorted(
        files("labelgap_training").joinpath("sentences").iterdir(), key=lambda file: file.name
    ):
        if file.name.endswith(".txt"):
            yield from (parse(row, key_of, topic=file.name) for row in rows(file, width=4))


def parse(row: list[str], key_of: KeyOf, topic: str | None = None) -> Example:
    """One line's fields as an example."""
    reporter, drug, condition, marked = Reporter(row[0]), row[1], row[2], row[3].replace("\\n", "\n")
    own = key_of(drug) if drug else None
    marks = list(_marks(marked))
    names = [DrugName(start, end, key_of(mark["words"])) for start, end, mark in marks if mark["tag"] == "D"]
    drugs = [own, *(name.drug for name in names)]
    effects = [_effect(start, end, mark, drugs, reporter) for start, end, mark in marks if mark["tag"] != "D"]
    text = _MARK.sub(r"\g<words>", marked)
    return Example(
        Source.WRITTEN,
        text,
        frozenset({reporter}),
        tuple(effects),
        tuple(names),
        own,
        condition or None,
        topic=topic,
    )


def _marks(marked: str) -> Iterator[tuple[int, int, re.Match[str]]]:
    removed = 0
    for mark in _MARK.finditer(marked):
        start = mark.start() - removed
        removed += len(mark[0]) - len(mark["words"])
        yield start, start + len(mark["words"]), mark


def _effect(
    start: int, end: int, mark: re.Match[str], drugs: list[str | None], reporter: Reporter
) -> Labelled:
    numbers = [int(number) for number in (mark["links"] or "0").split(",")]
    if max(numbers) >= len(drugs):
        raise DictionaryError(f"{mark[0]} points to a drug that is not marked in: {mark.string}")
    role = _ROLES[mark["tag"]]
    return Labelled(
        start,
        end,
        frozenset({role}),
        None if role is Role.UNRELATED else frozenset(filter(None, (drugs[number] for number in numbers))),
        withdrawal=mark["tag"] == "W" if role is Role.ADVERSE else None,
        hearsay=bool(mark["hearsay"]) if reporter in (Reporter.PATIENT, Reporter.CAREGIVER) else None,
        answer=Answer.PASSED_ON if mark["hearsay"] and role is Role.ADVERSE else _ANSWERS.get(mark["tag"]),
    )
