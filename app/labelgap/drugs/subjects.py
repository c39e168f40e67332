"""The catalog for a domain other than drugs, such as surgery. Its subjects take the place of drugs."""

from rapidfuzz import process

from labelgap.core.drug import Drug
from labelgap.core.errors import UnknownDrug
from labelgap.core.limits import NAME_CHARACTERS
from labelgap.drugs.catalog import Catalog
from labelgap_dictionaries.domains import Domain
from labelgap_dictionaries.folding import phrase_key

_SUGGESTIONS, _CUTOFF = 8, 70


class Subjects(Catalog):
    def __init__(self, domain: Domain) -> None:
        super().__init__({})
        self.version = domain.version
        subjects = (Drug(name, (name.lower(),), others) for name, others in domain.subjects.items())
        self._by_name = {name: subject for subject in subjects for name in self.search_names(subject)}
        self._by_key = {phrase_key(name): subject for name, subject in self._by_name.items()}

    def resolve(self, name: str) -> Drug:
        if subject := self.lookup(name):
            return subject
        near = self.suggest(name)
        hint = f"Did you mean: {'; '.join(near)}?" if near else "Add it to the domain's subjects.txt."
        raise UnknownDrug(f"This domain has no subject called {name[:NAME_CHARACTERS]!r}. {hint}", near)

    def lookup(self, name: str) -> Drug | None:
        return self._by_key.get(phrase_key(name))

    def is_new(self, name: str) -> bool:
        """A domain's subjects are those of its own file."""
        return False

    def suggest(self, prefix_or_typo: str) -> list[str]:
        asked, names = prefix_or_typo[:NAME_CHARACTERS], list(self._by_name)
        found = process.extract(asked, names, processor=str.lower, limit=_SUGGESTIONS, score_cutoff=_CUTOFF)
        return [name for name, _, _ in found]

    def text_names(self) -> dict[str, str]:
        return {name: subject.key for name, subject in self._by_name.items()}

    def search_names(self, drug: Drug) -> list[str]:
        return [drug.name, *drug.brands]
