"""The effects dictionary: one file per body system in `effects/`, one concept a line."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from importlib.resources.abc import Traversable

from labelgap_dictionaries.folding import phrase_key
from labelgap_dictionaries.tables import DictionaryError, rows, shipped, values

FLAGS = frozenset({"serious", "variant", "vague", "lab"})
# Before a link: ">" if only this effect covers the other, "<" for the reverse, "~" if neither does.
_MARKS = "<>~"


@dataclass(frozen=True, slots=True)
class Concept:
    """An effect as the dictionary knows it. docs/dictionaries.md explains the flags and links."""

    id: str
    name: str
    system: str
    flags: frozenset[str]
    parents: tuple[str, ...]
    close: tuple[str, ...]
    opposites: tuple[str, ...]
    wordings: tuple[str, ...]
    # Of the parents and close effects, those that a label covers by naming this one, and the reverse.
    covers: tuple[str, ...] = ()
    covered_by: tuple[str, ...] = ()


def load_concepts(*extra_folders: Traversable) -> dict[str, Concept]:
    """The shipped concepts by id. A line in an extra folder adds a concept, or extends one with its id."""
    concepts: dict[str, Concept] = {}
    for folder in (shipped("effects"), *extra_folders):
        lines = list(read_folder(folder))
        concepts = _without_wordings(concepts, lines)
        for concept in lines:
            known = concepts.get(concept.id)
            concepts[concept.id] = _extended(known, concept) if known else concept
    return concepts


def read_folder(folder: Traversable) -> Iterator[Concept]:
    """Yields a concept for each line of the `.txt` files in a folder."""
    for file in sorted(folder.iterdir(), key=lambda file: file.name):
        if file.name.endswith(".txt"):
            yield from (_concept(row, file.name) for row in rows(file, width=7))


def problems(concepts: Iterable[Concept]) -> Iterator[str]:
    """Yields a message for each id used twice, each broken link, and each wording that two concepts have."""
    listed = list(concepts)
    by_id = {concept.id: concept for concept in listed}
    owners: dict[str, Concept] = {}
    for concept in listed:
        where = f"{concept.system}: {concept.id}"
        if by_id[concept.id] is not concept:
            yield f"{where} is also in {by_id[concept.id].system}"
        if "variant" in concept.flags and not concept.parents:
            yield f"{where} is a variant without a parent"
        for link in (*concept.parents, *concept.close, *concept.opposites):
            if link not in by_id or link == concept.id:
                yield f"{where} links to '{link}', which is no other concept"
        for wording in concept.wordings:
            owner = owners.setdefault(phrase_key(wording), concept)
            if owner.id != concept.id:
                yield f"{where} shares '{wording}' with {owner.system}: {owner.id}"


def _concept(row: list[str], file_name: str) -> Concept:
    id_, name, flags, parents, close, opposites, wordings = row
    if not id_ or not name:
        raise DictionaryError(f"{file_name}: the line '{' | '.join(row)}' needs an id and a name.")
    if unknown := set(values(flags)) - FLAGS:
        raise DictionaryError(f"{file_name}: {id_} has the unknown flag '{min(unknown)}'.")
    return Concept(
        id=id_,
        name=name,
        system=file_name.removesuffix(".txt"),
        flags=frozenset(values(flags)),
        parents=_links(parents),
        close=_links(close),
        opposites=values(opposites),
        wordings=(name, *values(wordings)),
        covers=_links(f"{parents}; {close}", without="<~"),
        covered_by=_links(f"{parents}; {close}", without=">~"),
    )


def _links(field: str, without: str = "") -> tuple[str, ...]:
    return tuple(link.lstrip(_MARKS) for link in values(field) if link[0] not in without)


def _without_wordings(concepts: dict[str, Concept], lines: list[Concept]) -> dict[str, Concept]:
    """Returns the concepts without the wordings that `lines` have, so that a later folder's win."""
    taken = {phrase_key(wording) for line in lines for wording in line.wordings} if concepts else set()
    return {
        id_: replace(concept, wordings=tuple(w for w in concept.wordings if phrase_key(w) not in taken))
        for id_, concept in concepts.items()
    }


def _extended(known: Concept, more: Concept) -> Concept:
    return replace(
        known,
        flags=known.flags | more.flags,
        parents=known.parents + more.parents,
        close=known.close + more.close,
        opposites=known.opposites + more.opposites,
        wordings=known.wordings + more.wordings,
        covers=known.covers + more.covers,
        covered_by=known.covered_by + more.covered_by,
    )
