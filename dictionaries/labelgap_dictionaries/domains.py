"""Load a domain other than drugs from a folder of subjects, effects and cues. See docs/dictionaries.md."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from importlib.resources.abc import Traversable

from labelgap_dictionaries.concepts import Concept, read_folder
from labelgap_dictionaries.feature_tables import Cues, load_terms
from labelgap_dictionaries.folding import phrase_key
from labelgap_dictionaries.tables import DictionaryError, rows, values

SUBJECTS, KNOWN, CUES, EFFECTS, FROZEN = "subjects.txt", "known.txt", "cues.txt", "effects", "frozen.txt"


@dataclass(frozen=True, slots=True)
class KnownEffects:
    effects: tuple[str, ...]
    purposes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Domain:
    folder: Traversable
    # Each subject's other names.
    subjects: dict[str, tuple[str, ...]]
    known: dict[str, KnownEffects]
    cues: Cues
    effects: tuple[Concept, ...]

    @property
    def version(self) -> str:
        return sha256(repr((self.subjects, self.cues)).encode()).hexdigest()[:12]

    @property
    def effect_folders(self) -> list[Traversable]:
        return [self.folder / EFFECTS] if self.effects else []

    @property
    def harm_words(self) -> tuple[str, ...]:
        """What this domain calls a side effect."""
        return tuple(phrase for mark, phrases in self.cues if mark == "side-effect" for phrase in phrases)


def load_domain(folder: Traversable) -> Domain:
    if missing := [name for name in (SUBJECTS, KNOWN, CUES) if not (folder / name).is_file()]:
        raise DictionaryError(f"{folder} is no domain: it lacks {' and '.join(missing)}.")
    listed = [(name, values(others)) for name, others in rows(folder / SUBJECTS, 2)]
    known = [
        (name, KnownEffects(values(effects), values(uses))) for name, effects, uses in rows(folder / KNOWN, 3)
    ]
    cues = tuple((mark, values(phrases)) for mark, phrases in rows(folder / CUES, 2))
    for problem in _problems(listed, [name for name, _ in known], cues):
        raise DictionaryError(problem)
    effects = tuple(read_folder(folder / EFFECTS)) if (folder / EFFECTS).is_dir() else ()
    return Domain(folder, dict(listed), dict(known), cues, effects)


def _problems(subjects: list[tuple[str, tuple[str, ...]]], known: list[str], cues: Cues) -> Iterator[str]:
    if not subjects:
        yield f"{SUBJECTS} names no subject."
    owners: dict[str, int] = {}
    for number, (subject, others) in enumerate(subjects):
        for name in (subject, *others):
            if not phrase_key(name) or " + " in name:
                yield f"{SUBJECTS}: {name!r} cannot be a name. It needs a word, and no ' + '."
            if owners.setdefault(phrase_key(name), number) != number:
                yield f"{SUBJECTS}: {name!r} is the name of two subjects."
    for name in known:
        if name not in dict(subjects) or known.count(name) > 1:
            yield f"{KNOWN}: {name!r} must be the first name on a line of {SUBJECTS}, and stand here once."
    marks = {own[0] for _, own in load_terms()}
    yield from (
        f"{CUES}: {mark!r} is no mark. Choose from {', '.join(sorted(marks))}."
        for mark, _ in cues
        if mark not in marks
    )
