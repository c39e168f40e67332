"""What a run is asked to do."""

import datetime
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from labelgap.core import limits
from labelgap.core.document import Reporter
from labelgap.core.errors import BadInput

# The hits that are taken from a web search engine, and from an index of papers, unless `pages` is given.
USUAL_PAGES, USUAL_PAPERS = 100, 2_000
USUAL_FLOOR = 2

Options = TypeVar("Options")


class RunRequest(BaseModel):
    """Everything that changes a run's result. How the result is shown is not part of it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    drug: str = Field(
        min_length=1, max_length=limits.NAME_CHARACTERS, description="A brand, generic or combination name."
    )
    sources: tuple[str, ...] = Field(default=(), description="Every available source when empty.")
    pages: int | None = Field(
        default=None,
        ge=1,
        le=limits.HITS_PER_SOURCE,
        description="Hits to take per source. Null means 2,000 papers or 100 web pages.",
    )
    urls: tuple[str, ...] = Field(
        default=(), max_length=limits.PAGES_PER_SOURCE, description="More pages to read."
    )
    offline: bool = Field(default=False, description="Use stored documents and labels only.")
    route: str | None = Field(
        default=None, description="Leave out documents about products with another route."
    )
    before: datetime.date | None = Field(
        default=None, description="Use only documents dated before this day."
    )
    reporters: tuple[Reporter, ...] = Field(default=(), description="Whose reports count; all when empty.")
    min_reports: int = Field(
        default=USUAL_FLOOR, ge=1, description="The fewest independent reports that make a finding."
    )

    def narrowing(self, papers_cut: bool = False) -> list[str]:
        """A phrase for each way in which this asks for less than a plain search does.

        `papers_cut` says that an index had more papers than were taken.
        """
        few = self.pages and self.pages < (USUAL_PAPERS if papers_cut else USUAL_PAGES)
        phrases = (
            self.sources and f"only the sources {' and '.join(self.sources)}",
            few and not self.offline and f"only {self.pages:,} hits a source",
            self.route and f"only {self.route} products",
            self.reporters and f"only {' and '.join(self.reporters)} reports",
            self.before and f"only documents dated before {self.before}",
            self.min_reports > USUAL_FLOOR and f"only findings with {self.min_reports} or more reports",
        )
        return [phrase for phrase in phrases if isinstance(phrase, str)]


def checked_request(**values: object) -> RunRequest:
    """Raises BadInput for a value that cannot be used."""
    return validated(TypeAdapter(RunRequest), values)


def validated(options: TypeAdapter[Options], values: dict[str, object]) -> Options:
    try:
        return options.validate_python(values)
    except ValidationError as error:
        first = error.errors()[0]
        raise BadInput(f"The {first['loc'][0]} cannot be used: {first['msg']}.") from None
