"""Read what stands for the drugs of a question: names, classes, a pasted medication list or a file."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice, pairwise
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from labelgap.core import limits
from labelgap.core.drug import Drug
from labelgap.core.errors import BadInput, LimitExceeded, UnknownDrug
from labelgap.drugs.catalog import Catalog
from labelgap.drugs.classes import DrugClass, DrugClasses
from labelgap.run.resources import Resources
from labelgap_dictionaries.drug_tables import name_key, word_lists

COLUMNS = {
    "drug": (
        *("generic name", "generic", "ingredient", "active ingredient", "drug", "drugs", "drug name"),
        *("medication", "medications", "medication name", "medicine", "product", "product name", "brand"),
        *("brand name", "name"),
    )
}

_LINE_END = re.compile(r"[\r\n;]+")
# "1.", "2)", "-", "•", and a heading such as "Current medications:".
_LEAD = re.compile(r"\s*(?:\d{1,3}[.)](?!\d)|[-*•·▪◦–]|(?i:[a-z ]{0,20}(?:meds|medications?|drugs)\s*:))?\s*")
_INSTRUCTIONS = {
    *("apply", "avoid", "continue", "decrease", "do", "give", "hold", "increase", "inhale", "inject", "max"),
    *("maximum", "may", "not", "reduce", "refills", "repeat", "start", "stop", "taper", "titrate", "up"),
}
_DOSE = re.compile(r"(?<![\w.,/])\d[\d.,/]{0,20} ?(?:mg|mcg|g|units?|iu|meq)\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_][\w/-]*")
_LONGEST_NAME_WORDS, _SHORTEST_UNKNOWN = 4, 5
_LIST_BYTES = 5 * limits.MB
_SUGGESTIONS = 8
# Suggestions are slow to find, and a formulary has hundreds of rows that are no drug.
_EXPLAINED = 20


class Unrecognised(BaseModel):
    """An entry of a list that names no known drug or class, or that could be several drugs."""

    model_config = ConfigDict(frozen=True)

    text: str
    suggestions: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class DrugList:
    # Each drug once, in the order given. A class is replaced by its members.
    drugs: tuple[Drug, ...]
    classes: tuple[DrugClass, ...]
    unrecognised: tuple[Unrecognised, ...]
    # The name of each drug and class that was given, without doses.
    names: tuple[str, ...]


def read_list(entries: Iterable[str], resources: Resources) -> DrugList:
    """Each entry may hold several lines. Raises UnknownDrug if nothing in them is known."""
    classes = DrugClasses(resources.catalog)
    drugs: dict[str, Drug] = {}
    named_classes: list[DrugClass] = []
    names: list[str] = []
    unknown = []
    for line in (part for whole in _lines(entries) for part in _cut_at_names(whole, resources.catalog)):
        cell = resources.drug_cells.read(line)
        drugs |= {drug.key: drug for drug in cell.drugs if drug.key not in drugs}
        names += (drug.name for drug in cell.drugs)
        for item in (part for whole in cell.unknown for part in _items(whole, classes)):
            if found := classes.lookup(item):
                drugs |= {drug.key: drug for drug in found.members if drug.key not in drugs}
                named_classes.append(found)
                names.append(found.name)
            elif item and not (cell.drugs and _is_direction(item)):
                unknown.append(item)
    explained = [
        Unrecognised(text=item, suggestions=_suggestions(item, resources, classes) if at < _EXPLAINED else ())
        for at, item in enumerate(dict.fromkeys(unknown))
    ]
    if not drugs:
        raise _nothing_known(explained, resources)
    return DrugList(
        tuple(drugs.values()),
        tuple(dict.fromkeys(named_classes)),
        tuple(explained),
        tuple(dict.fromkeys(names)),
    )


def names_several(text: str, resources: Resources) -> bool:
    """Whether it is a list or a class, and not one drug's name, known or not."""
    if resources.catalog.knows(text) and not re.search("[,;\n]", text):
        return False
    try:
        listed = read_list([text], resources)
    except BadInput:
        return False
    return len(listed.drugs) + len(listed.unrecognised) > 1


def entries_of_file(path: Path) -> list[str]:
    """The drug column of a table, or else the lines of a text file."""
    from labelgap.sources.files import BadRow, table_rows
    from labelgap.sources.files.opening import first_bytes, whole_text
    from labelgap.sources.files.rows import NoHeader

    entries = []
    try:
        for row in islice(table_rows(path, COLUMNS), limits.LIST_ENTRIES + 1):
            if isinstance(row, BadRow):
                raise BadInput(str(row))
            # A line break inside a cell does not start another drug.
            entries.append(" ".join(row.text("drug").split()))
    except NoHeader:
        if b"\0" in (start := first_bytes(path, 100)) and not start.startswith((b"\xff\xfe", b"\xfe\xff")):
            raise
        entries = whole_text(path, _LIST_BYTES).splitlines()
    if not any(map(str.strip, entries)):
        raise BadInput(f"{path} names no drug.")
    return list(_lines(entries))


def _lines(entries: Iterable[str]) -> Iterator[str]:
    parts = (part for entry in entries for part in _LINE_END.split(entry))
    for count, line in enumerate(filter(None, (_LEAD.sub("", part, 1).strip() for part in parts))):
        if count == limits.LIST_ENTRIES:
            raise LimitExceeded(f"A list of drugs has at most {limits.LIST_ENTRIES:,} entries.")
        yield line


def _items(unknown: str, classes: DrugClasses) -> list[str]:
    """A line without a known drug has not been split yet, and may list classes: "SSRIs, SNRIs"."""
    parts = [part.strip() for part in re.split(r",(?!\d)| and ", unknown)]
    return parts if not classes.lookup(unknown) and any(map(classes.lookup, parts)) else [unknown]


def _cut_at_names(line: str, catalog: Catalog) -> Iterator[str]:
    """Cuts a line that runs on, before each name that has a dose: "Lipitor 20 mg nightly | iron 65 mg".

    Left whole, a name that is unknown or also an ordinary word would pass for part of the directions.
    """
    start = 0
    for last, dose in pairwise(_DOSE.finditer(line)):
        words = list(_WORD.finditer(line, last.end(), dose.start()))[-_LONGEST_NAME_WORDS:]
        names = [word for word in words if name_key(word[0]) not in _usual_words()]
        name = next((word for word in names if catalog.knows(line[word.start() : dose.start()])), None)
        # An unknown name stands right before its dose. "For angina" is a reason, and no name.
        if not name and names and "for" not in [word[0].lower() for word in words]:
            is_last = line[names[-1].end() : dose.start()].isspace()
            name = names[-1] if is_last and len(names[-1][0]) >= _SHORTEST_UNKNOWN else None
        if name:
            yield line[start : name.start()].strip(" ,")
            start = name.start()
    yield line[start:]


@cache
def _usual_words() -> frozenset[str]:
    lists = (words for name in ("directions", "forms") for words in word_lists(name).values())
    return frozenset({"and", *_INSTRUCTIONS}).union(*lists)


def _is_direction(item: str) -> bool:
    """Whether the words after a comma go on about the drug before it: "2.5 mg on other days"."""
    first = name_key(item).partition(" ")[0]
    return (
        first.isdecimal()
        or first in _INSTRUCTIONS
        or any(first in own for own in word_lists("directions").values())
    )


def _suggestions(item: str, resources: Resources, classes: DrugClasses) -> tuple[str, ...]:
    # The dose and directions would hide a misspelt name's likeness to the right one.
    name = re.split(r"\s\d", item)[0][: limits.NAME_CHARACTERS]
    try:
        near = [resources.catalog.resolve(name).name]
    except UnknownDrug as error:
        near = list(error.suggestions)
    return tuple([*classes.suggest(name), *near][:_SUGGESTIONS])


def _nothing_known(unknown: list[Unrecognised], resources: Resources) -> BadInput:
    if not unknown:
        return BadInput("No drug is named. Give a drug, a list of them, or a class such as statins.")
    first = unknown[0]
    several = resources.catalog.knows(first.text)
    name = repr(first.text[: limits.NAME_CHARACTERS])
    message = f"{name} is the name of several drugs." if several else f"No drug or class is called {name}."
    if unknown[1:]:
        message += " Nor is anything else in the list known."
    if first.suggestions:
        message += f" Did you mean: {'; '.join(first.suggestions)}?"
    return UnknownDrug(message, first.suggestions)
