"""Adds the synonyms in a Consumer Health Vocabulary or MRCONSO file to a home's effects dictionary."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from labelgap.core.digest import digest
from labelgap.core.files import write_whole
from labelgap.reading.effects.lookup import Lookup
from labelgap.reading.effects.vocabulary import Vocabulary
from labelgap.reading.effects.wordings import Grammar, words_of
from labelgap.sources.reference.terminologies import SynonymGroup, read_synonyms
from labelgap_dictionaries.concepts import load_concepts
from labelgap_dictionaries.folding import phrase_key

# What someone might write: no codes, no "Pain, abdominal" or "Nausea (finding)", no short abbreviations.
_PLAIN = re.compile(r"[^\W\d_][\w'’ -]{4,59}")
_CATALOGUE_WORDS = frozenset({"nos", "nec", "unspecified"})


@dataclass(frozen=True, slots=True)
class VocabularyImport:
    wordings: int
    effects: int
    # The dictionary file that holds them, unless none was new.
    file: Path | None


def import_vocabulary(paths: Sequence[Path], home: Path, current: Vocabulary) -> VocabularyImport:
    """Writes new wordings for known effects only, since neither file says which concepts are effects."""
    shipped = Vocabulary(load_concepts())
    candidates = _candidates((group for path in paths for group in read_synonyms(path)), shipped)
    new = _new_wordings(candidates, current)
    if not new:
        return VocabularyImport(0, 0, None)
    lines = [f"{id_} | {shipped.concepts[id_].name} | | | | | {'; '.join(new[id_])}\n" for id_ in sorted(new)]
    file = home / "effects" / f"vocabulary-{digest(*lines)}.txt"
    write_whole(file, "# Written by `labelgap import vocabulary`. Delete it to undo that.\n" + "".join(lines))
    return VocabularyImport(sum(map(len, new.values())), len(new), file)


def _candidates(groups: Iterable[SynonymGroup], shipped: Vocabulary) -> dict[str, dict[str, str]]:
    """For each wording's lookup key, the ids of the effects that it could mean, each with its spelling."""
    candidates: dict[str, dict[str, str]] = defaultdict(dict)
    for group in groups:
        # Only a preferred name is trusted to say what a group means: "cold" is also a name of lung disease.
        ids = {concept.id for name in group.preferred if (concept := shipped.matcher.get(name))}
        for term in sorted(filter(_is_plain, group.terms)) if len(ids) == 1 else ():
            candidates[phrase_key(term)][min(ids)] = term.lower().strip()
    return candidates


def _new_wordings(candidates: dict[str, dict[str, str]], current: Vocabulary) -> dict[str, list[str]]:
    """The wordings to add to each effect: those that are not known yet and have only one meaning."""
    lookup = Lookup(current, Grammar())
    new = defaultdict(list)
    for _, meanings in sorted(candidates.items()):
        (id_, term), *others = meanings.items()
        if not (others or lookup.find(words_of(term)) or lookup.ambiguous(words_of(term))):
            new[id_].append(term)
    return new


def _is_plain(term: str) -> bool:
    return bool(_PLAIN.fullmatch(term) and phrase_key(term)) and _CATALOGUE_WORDS.isdisjoint(
        term.lower().split()
    )
