"""The result of a run: what `find --json` prints and the HTTP API returns."""

import datetime
from collections.abc import Iterator
from enum import StrEnum
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field, computed_field

from labelgap.core.document import Kind, Reporter
from labelgap.core.label import Quote, Status
from labelgap.core.paper import StudyType
from labelgap.findings.disproportion import Disproportion
from labelgap.findings.request import RunRequest
from labelgap.findings.tables import FlatRow, html_table


class Excerpt(BaseModel):
    """A stretch of a stored document. Runs keep only the reference; `views` fills in the rest."""

    document: str
    source: str
    kind: Kind
    offset: int = Field(description="Where the passage starts in the document's text.")
    length: int
    passage: str = ""
    url: str | None = None
    title: str | None = None
    date: datetime.date | None = None
    product: str | None = None
    study_type: str | None = None
    judgement: str | None = Field(default=None, description="What a reviewer said of this passage or page.")
    removed: bool = Field(default=False, description="The document was erased, so there is no passage.")


class Strength(StrEnum):
    """Kinds of evidence, the strongest first."""

    TRIAL = "meta-analysis or trial"
    OBSERVATIONAL = "observational study"
    CASE_REPORT = "case report"
    OTHER_PAPER = "other paper"
    PATIENTS = "patients"
    HEARSAY = "hearsay"


_BY_STUDY_TYPE: dict[str | None, Strength] = {
    StudyType.META_ANALYSIS: Strength.TRIAL,
    StudyType.TRIAL: Strength.TRIAL,
    StudyType.OBSERVATIONAL: Strength.OBSERVATIONAL,
    StudyType.CASE_REPORT: Strength.CASE_REPORT,
}


class Evidence(Excerpt):
    start: int = Field(description="Where the effect starts in `passage`.")
    end: int
    reporter: Reporter
    form: str = Field(description="The effect with its body site, intensity or timing.")
    confidence: float
    copies: int = Field(default=0, description="Further documents that only repeat this report.")
    verified: bool = Field(default=False, description="The second reader found it to be a harm in a person.")
    doubtful: bool = Field(default=False, description="It could be a slip of the models.")
    indexed: bool = Field(
        default=False,
        description="NLM indexed the drug with adverse effects, and this effect as chemically induced.",
    )
    names_drug: bool = Field(default=False, description="The passage itself names the drug.")
    withdrawal: bool = False
    dose: str | None = None
    onset: str | None = None
    dechallenge: bool = False
    rechallenge: bool = False
    also_blamed: list[str] = []
    other_drugs: list[str] = Field(default=[], description="Other drugs that the document names.")
    marked_by: str | None = Field(default=None, description="The reviewer who added it as missed.")
    read_as: str | None = Field(default=None, description="The run's effect id, if a reviewer touched this.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def strength(self) -> Strength:
        if self.kind is Kind.PAPER:
            return _BY_STUDY_TYPE.get(self.study_type, Strength.OTHER_PAPER)
        return (
            Strength.PATIENTS if self.reporter in (Reporter.PATIENT, Reporter.CAREGIVER) else Strength.HEARSAY
        )


class RankedPassage(Excerpt):
    """A document's most important passage, with the network's judgement of the document."""

    weight: float
    severity: str
    confidence: float
    reasons: list[str]
    repeats: list[str] = Field(default=[], description="Further documents that count as one with it.")
    overturned: bool = Field(default=False, description="A reviewer reversed the network's judgement.")


class Counts(BaseModel):
    """A finding's independent reports, broken down."""

    merged: int = Field(description="Further documents that only repeat a report.")
    weight: float = Field(description="The reports, each weighted by how telling it is.")
    forms: dict[str, int] = Field(description="Reports by body site, intensity or timing.")
    by_source: dict[str, int]
    by_kind: dict[str, int]
    by_reporter: dict[str, int]
    by_product: dict[str, int]
    by_study_type: dict[str, int]
    by_strength: dict[Strength, int] = Field(default={}, description="The strongest kind of evidence first.")
    by_year: dict[int, int]
    with_onset: int
    with_dechallenge: int
    with_rechallenge: int
    on_withdrawal: int
    shared_blame: int
    other_drugs: dict[str, int] = Field(description="Other drugs that the reports name.")


class Signed(BaseModel):
    id: int
    user: str
    when: datetime.datetime
    note: str


class Decided(Signed):
    """The standing decision on a finding."""

    choice: str
    reports: int = Field(description="Independent reports when it was made.")
    grown: bool = Field(description="The evidence has clearly grown since.")
    earlier_notes: list[str] = Field(default=[], description="Those of the decisions that this one replaced.")

    @property
    def notes(self) -> str:
        """Its own note, and then the earlier ones."""
        return " ".join(filter(None, [self.note, *self.earlier_notes]))


class Overruled(Signed):
    """A reviewer set the finding's status."""

    was: Status


class MeddraTerm(BaseModel):
    code: str
    term: str


class FaersEvidence(BaseModel):
    """The FAERS reports of one effect with the drug. A count is null if the source does not record it."""

    reports: int
    disproportion: Disproportion | None = Field(default=None, description="Null if it cannot be had.")
    background: str | None = Field(default=None, description="What the ratios compare the drug with.")
    term: str | None = Field(default=None, description="From openFDA: the one coded term that was counted.")
    serious_outcomes: int | None = None
    deaths: int | None = None
    dechallenges: int | None = Field(default=None, description="Better after stopping the drug.")
    rechallenges: int | None = Field(default=None, description="Back on restarting it.")
    likely_duplicates: int | None = Field(default=None, description="They add nothing to a rank.")


class FaersSignal(FaersEvidence):
    """A reaction that FAERS has disproportionately often with the drug."""

    effect: str
    effect_id: str
    system: str | None
    serious: bool
    near_indication: str | None = Field(default=None, description="A close illness that the drug treats.")
    terms: dict[str, int] = Field(description="Reports by coded term.")
    status: Status
    reason: str
    graver: bool
    label_match: Quote | None
    label_nearest: Quote | None
    decision: Decided | None = None
    overruled: Overruled | None = Field(default=None, description="From the finding of the same effect.")


class FaersSummary(BaseModel):
    """Where a report's FAERS counts come from, and what limits them."""

    source: Literal["openfda", "imported"]
    reports: int | None = Field(default=None, description="The drug's reports; null when unknown.")
    background: str | None = Field(default=None, description="Null if there is none, and so no signals.")
    background_reports: int | None = None
    files: list[str] = Field(default=[], description="The imported quarters and tables.")
    updated: str | None = Field(default=None, description="The day of openFDA's data.")
    failure: str | None = Field(default=None, description="What openFDA failed to give.")
    cut: bool = Field(default=False, description="openFDA gave only the commonest terms.")
    not_compared: list[str] = Field(default=[], description="Possible signals that have no ratio.")
    indications: list[str] = Field(default=[], description="Left out as what the drug is taken for.")
    notes: list[str] = Field(default=[], description="Show them beside the signals.")


class Neighbour(BaseModel):
    effect: str
    effect_id: str
    reports: int


class Finding(BaseModel):
    effect: str
    effect_id: str
    system: str | None = Field(description="Null for an effect that no dictionary knows.")
    status: Status
    reason: str
    graver: bool = Field(description="A graver form of a listed effect, which ranks with the unlisted.")
    serious: bool
    reports: int = Field(description="Independent reports.")
    named_otherwise: int = Field(
        default=0, description="Documents that name it as an illness, a wanted effect or another's effect."
    )
    score: float = 0
    why: str = ""
    label_match: Quote | None
    label_nearest: Quote | None
    counts: Counts
    listed_in_class: list[str] = Field(
        default=[], description="Drugs of the same class whose labels list it."
    )
    neighbours: list[Neighbour] = Field(
        default=[], description="Close effects beyond the label, which may be the same signal."
    )
    disproportion: Disproportion | None = None
    compared_with: str = Field(default="other drugs", description="The comparator of `disproportion`.")
    faers: dict[str, int] | None = Field(
        default=None, description="FAERS reports by term; null when unknown."
    )
    faers_evidence: FaersEvidence | None = Field(default=None, description="Null when unknown.")
    meddra: MeddraTerm | None = Field(default=None, description="The preferred term, for licence holders.")
    decision: Decided | None = None
    overruled: Overruled | None = None
    includes: list[str] = Field(default=[], description="Effects that a reviewer merged into this one.")
    merged_decisions: dict[str, Decided] = Field(default={}, description="The decisions on those, by effect.")
    evidence: list[Evidence] = Field(description="One passage per independent report, most telling first.")


class Place(NamedTuple):
    """Where a document names an effect."""

    document: str
    start: int
    end: int
    source: str
    reporter: Reporter


class SetAside(BaseModel):
    """Mentions of one effect that are kept out of the ranking for one reason."""

    effect: str
    effect_id: str
    reason: str
    documents: int
    evidence: list[Evidence]
    further: list[Place] = Field(
        default=[], description="For the Set aside tab. Other replies leave it empty."
    )


class DrugSummary(BaseModel):
    name: str
    ingredients: list[str]
    products: dict[str, int] = Field(description="Documents per product name.")
    medlineplus: list[str] = []
    faers_reports: int | None = Field(default=None, description="FAERS reports that name the drug.")


class LabelSummary(BaseModel):
    id: int | None = Field(default=None, description="Its id in the store. Null if it is not stored.")
    title: str
    set_id: str | None
    version: str | None
    date: datetime.date | None
    url: str | None
    maker: str | None
    ingredients: list[str]
    routes: list[str]


class SourceSummary(BaseModel):
    name: str
    status: Literal["ok", "partial", "failed"] = "ok"
    reason: str | None = None
    queries: list[str] = []
    read: int | None = Field(
        default=None, description="Hits that were read, in this search or an earlier one."
    )
    available: int | None = Field(
        default=None, description="Hits that the service had; null if it doesn't tell."
    )
    cut: bool = Field(default=False, description="The limit on hits was reached before the end.")
    documents: int = 0
    relevant: int = 0
    dropped: dict[str, int] = {}

    @property
    def extent(self) -> str:
        """Such as "read 2,000 of 5,120 hits". Empty for a source that failed or was not searched."""
        if self.read is None or self.status == "failed":
            return ""
        if self.available == 0:
            return "no hits"
        if self.available is None:
            return f"read {'the first ' * self.cut}{self.read:,} hit{'s' * (self.read != 1)}"
        return f"read {self.read:,} of {self.available:,} hit{'s' * (self.available != 1)}"


class DocumentCounts(BaseModel):
    found: int
    merged: int
    independent: int
    reporting: int = Field(description="Independent documents that blame any effect on the drug.")
    reporting_by_kind: dict[Kind, int] = {}


class BackgroundSummary(BaseModel):
    """What the ratios of a report's findings compare the drug with."""

    version: int = Field(description="That of your own background, or 0 if only the shipped one serves.")
    date: datetime.date
    other_drugs: int
    comparator: str = "other drugs"


class Report(BaseModel):
    run: str = ""
    created: datetime.datetime
    request: RunRequest
    drug: DrugSummary
    labels: list[LabelSummary]
    label_failure: str | None = Field(default=None, description="Why the current label was not fetched.")
    sources: list[SourceSummary]
    models: dict[str, str]
    documents: DocumentCounts
    background: BackgroundSummary | None = None
    notes: list[str] = Field(description="What limits this result. Show them beside the findings.")
    findings: list[Finding]
    single_reports: list[Finding] = Field(
        default=[], description="Effects beyond the label with one verified report that is not a paper's."
    )
    lone_serious: list[Finding] = Field(description="Serious effects below the floor that are not listed.")
    refuted: list[Finding] = Field(default=[], description="Out of the ranking until their evidence grows.")
    faers: FaersSummary | None = Field(default=None, description="Null if FAERS was not consulted.")
    faers_signals: list[FaersSignal] = Field(
        default=[], description="Apart from the findings, in rank order."
    )
    groups: list[SetAside] = Field(description="Worsenings of the treated illness.")
    set_aside: list[SetAside]
    passages: list[RankedPassage] = Field(description="The best passages of relevant documents.")
    rejected: list[RankedPassage] = Field(description="The rejected documents that came closest.")

    @computed_field(description="How this search asked for less than a plain one.")  # type: ignore[prop-decorator]
    @property
    def narrowed(self) -> list[str]:
        return self.request.narrowing(any(source.cut and source.available for source in self.sources))

    @computed_field(description="The sources that had more hits than were taken.")  # type: ignore[prop-decorator]
    @property
    def cut(self) -> list[str]:
        return [f"{source.name}: {source.extent}" for source in self.sources if source.cut and source.extent]

    @computed_field(description="What this search asked for and did not get.")  # type: ignore[prop-decorator]
    @property
    def incomplete(self) -> list[str]:
        missed = (f"{source.name}: {source.reason}" for source in self.sources if source.status != "ok")
        return list(filter(None, [*missed, self.label_failure, self.faers.failure if self.faers else None]))

    def below_floor(self) -> list[Finding]:
        """The serious effects that have too few reports to rank, and then the other single reports."""
        serious = {finding.effect_id for finding in self.lone_serious}
        return [*self.lone_serious, *(f for f in self.single_reports if f.effect_id not in serious)]

    def every_finding(self) -> list[Finding]:
        """A serious single report comes twice, since two lists hold it."""
        return [*self.findings, *self.single_reports, *self.lone_serious, *self.refuted]

    def rows(self) -> list[FlatRow]:
        """One flat row for each finding, in rank order: `pandas.DataFrame(report.rows())`."""
        return [
            {"drug": self.drug.name, "rank": rank}
            | finding.model_dump(
                mode="json", include={"effect", "status", "serious", "reports", "score", "why"}
            )
            | {
                "decision": finding.decision and finding.decision.choice,
                "label": finding.label_match and finding.label_match.text,
                "passage": next((evidence.passage for evidence in finding.evidence), None),
            }
            for rank, finding in enumerate(self.findings, start=1)
        ]

    def _repr_html_(self) -> str:
        narrowed = [f"Narrowed: {phrase}." for phrase in self.narrowed]
        incomplete = [f"Incomplete: {missed}" for missed in self.incomplete]
        cut = [f"Cut: {phrase}." for phrase in self.cut]
        return html_table(self.rows(), [*narrowed, *incomplete, *cut, *self.notes])

    def excerpts(self) -> Iterator[Excerpt]:
        """Every passage in the report."""
        holders: list[Finding | SetAside] = [*self.every_finding(), *self.groups, *self.set_aside]
        for holder in holders:
            yield from holder.evidence
        yield from self.passages
        yield from self.rejected
