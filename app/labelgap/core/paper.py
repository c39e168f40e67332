"""What is known of a paper besides its text: how to cite it, and what NLM's indexers coded."""

from dataclasses import dataclass
from enum import StrEnum

# In a paper's text, this line stands between the abstract and the body, if there is one.
FULL_TEXT = "\nFull text\n"


class StudyType(StrEnum):
    """The values of a document's `study_type`. A case series counts as a case report."""

    META_ANALYSIS = "meta-analysis"
    TRIAL = "trial"
    OBSERVATIONAL = "observational"
    CASE_REPORT = "case report"
    REVIEW = "review"


@dataclass(frozen=True, slots=True)
class Citation:
    """The year is in the document's `date`."""

    # Each as "Surname, Initials", or a group's name.
    authors: tuple[str, ...] = ()
    journal: str | None = None
    volume: str | None = None
    issue: str | None = None
    pages: str | None = None


@dataclass(frozen=True, slots=True)
class Indexing:
    """What the paper's MeSH headings say."""

    humans: bool = False
    animals: bool = False
    # The headings that are qualified by "adverse effects" or "poisoning", such as "Valproic Acid".
    harmful: tuple[str, ...] = ()
    # Those qualified by "chemically induced", or that say as much: "Dyskinesia, Drug-Induced".
    induced: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class PaperDetails:
    citation: Citation = Citation()
    # Publication types in lower case, such as "case reports".
    types: tuple[str, ...] = ()
    # None until NLM has indexed the paper.
    indexing: Indexing | None = None
    # True of a withdrawn paper, and of the notice that withdraws it.
    retracted: bool = False

    @property
    def animals_only(self) -> bool:
        return self.indexing is not None and self.indexing.animals and not self.indexing.humans

    def supersedes(self, earlier: "PaperDetails") -> bool:
        """False for a poorer record of the same paper, such as a reference manager's after PubMed's."""
        return self._fullness >= earlier._fullness

    @property
    def _fullness(self) -> tuple[bool, ...]:
        return self.retracted, self.indexing is not None, bool(self.types), bool(self.citation.authors)
