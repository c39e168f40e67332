"""The offline half of a run: from a drug's documents to its unranked report."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial

from labelgap.core.document import Document, Kind, Reporter
from labelgap.core.drug import Drug
from labelgap.core.label import Label, Status
from labelgap.core.progress import Progress
from labelgap.findings import copies, sorting, thresholds
from labelgap.findings.claims import RunDocument
from labelgap.findings.further import add_further
from labelgap.findings.neighbours import add_neighbours
from labelgap.findings.report import (
    DocumentCounts,
    DrugSummary,
    Finding,
    LabelSummary,
    RankedPassage,
    Report,
    SourceSummary,
)
from labelgap.findings.request import RunRequest
from labelgap.findings.tally import Tally, tally
from labelgap.labels.repository import LabelRepository
from labelgap.run.indexed_harms import indexed_harms
from labelgap.run.resources import Resources
from labelgap.run.second_pass import SettledReviews
from labelgap.run.selection import excluded, routes_differ
from labelgap.run.stored_reading import annotate_stored, check_stored, stored_assessments, stored_vectors
from labelgap.store.backgrounds import DrugCounts
from labelgap.store.store import Store


class Analysis:
    """Reads one drug's documents, counts their reports and compares them with its label."""

    def __init__(self, store: Store, resources: Resources, drug: Drug, request: RunRequest) -> None:
        self._store = store
        self._resources = resources.for_run(offline=request.offline)
        self._drug = drug
        self._request = request
        self._repository = LabelRepository(store.labels, resources.catalog)
        self._consulted = self._repository.consult(drug, request.route)

    def report(
        self, found: Mapping[str, str], sources: Sequence[SourceSummary], progress: Progress
    ) -> tuple[Report, DrugCounts]:
        """The unranked report, and the counts that the drug adds to a background for other drugs.

        `found` has each document's key, with the source that it came from.
        """
        documents, dropped = self._select(found)
        docs = self._by_reporters(self._run_documents(documents, found, progress), dropped)
        progress("comparing with the label", 0, 1)
        tallied = self._tally(docs)
        counts, result = tallied.counts(), self._sort_out(tallied, docs)
        progress("comparing with the label", 1, 1)
        independent = len({doc.group for doc in docs})
        report = Report(
            created=datetime.datetime.now(datetime.UTC).replace(microsecond=0),
            request=self._request,
            drug=self._drug_summary(docs),
            labels=[_label_summary(label) for label in self._consulted.labels],
            sources=[_counted(source, docs, dropped) for source in sources],
            models=self._resources.versions,
            documents=DocumentCounts(
                found=len(docs),
                merged=len(docs) - independent,
                independent=independent,
                reporting=sum(own.reporting for own in counts.values()),
                reporting_by_kind={kind: own.reporting for kind, own in counts.items()},
            ),
            notes=[
                *about_documents(self._drug, docs),
                *about_labels(self._drug, self._consulted.labels, docs, self._resources),
                *self._consulted.notes,
                *filter(None, [self._resources.endpoint_note]),
            ],
            findings=result.findings,
            single_reports=result.single_reports,
            lone_serious=result.lone_serious,
            groups=sorted(result.groups, key=lambda group: (-group.documents, group.effect)),
            set_aside=result.set_aside,
            passages=_pages(docs, relevant=True),
            rejected=_pages(docs, relevant=False),
        )
        return report, counts

    def _select(self, found: Mapping[str, str]) -> tuple[list[Document], Counter[tuple[str, str]]]:
        """The documents to read, oldest first, and a count of the others by source and reason."""
        kept: list[Document] = []
        dropped: Counter[tuple[str, str]] = Counter()
        for key, document in self._store.documents.get(list(found)).items():
            if reason := excluded(document, self._drug, self._request, self._resources):
                dropped[found[key], reason] += 1
            else:
                kept.append(document)
        return sorted(kept, key=lambda d: (d.date or datetime.date.max, d.key)), dropped

    def _run_documents(
        self, documents: Sequence[Document], found: Mapping[str, str], progress: Progress
    ) -> list[RunDocument]:
        read = annotate_stored(documents, self._store, self._resources, progress, self._drug.key)
        listed = partial(self._resources.judge(self._store).listed, self._consulted)
        settled = SettledReviews(self._drug.key, self._consulted.all, listed)
        annotated = check_stored(read, self._drug.key, self._store, self._resources, progress, settled)
        progress("judging relevance", 0, 1)
        assessments = stored_assessments(annotated, self._drug.key, self._store, self._resources)
        common = self._resources.common_names if any(d.author for d in documents) else None
        indexed = indexed_harms(documents, annotated, self._drug, self._store, self._resources)
        groups = copies.group_copies(documents, common)
        progress("judging relevance", 1, 1)
        parts = zip(documents, annotated, assessments, groups, indexed, strict=True)
        return [
            RunDocument(document, found[document.key], text, assessment, group, harms)
            for document, text, assessment, group, harms in parts
        ]

    def _by_reporters(self, docs: list[RunDocument], dropped: Counter[tuple[str, str]]) -> list[RunDocument]:
        """Who is speaking is known only after reading. The others are added to `dropped`."""
        wanted = self._request.reporters or tuple(Reporter)
        dropped.update((doc.source, "other reporter") for doc in docs if doc.reporter not in wanted)
        return [doc for doc in docs if doc.reporter in wanted]

    def _tally(self, docs: Sequence[RunDocument]) -> Tally:
        resources, phrases = self._resources, self._label_phrases(docs)
        vectors = partial(stored_vectors, store=self._store, resources=resources)
        models = resources.vocabulary, resources.normaliser, vectors
        return tally(docs, self._drug.key, *models, phrases, self._request.reporters)

    def _label_phrases(self, docs: Sequence[RunDocument]) -> Collection[str]:
        if not any(doc.document.kind is Kind.PAGE for doc in docs):
            return ()
        sections = (section for label in self._consulted.labels for section in label.sections)
        return {phrase for section in sections for phrase in copies.phrases_of(section.text)}

    def _sort_out(self, tallied: Tally, docs: Sequence[RunDocument]) -> sorting.Sorted:
        effects = list(tallied.reports)
        on_withdrawal = {effect for effect in effects if sorting.mostly_withdrawal(tallied.reports[effect])}
        judged = self._resources.judge(self._store).verdicts(self._consulted, effects, on_withdrawal)
        verdicts = dict(zip(effects, judged, strict=True))
        floor = sorting.Floor(self._request.min_reports, len(docs))
        result = sorting.sort_out(tallied, verdicts, self._drug.key, floor)
        add_further(result, tallied)
        # A serious single report is in two of the lists.
        shown = list(
            {
                f.effect_id: f for f in (*result.findings, *result.single_reports, *result.lone_serious)
            }.values()
        )
        self._note_class(shown, tallied)
        add_neighbours(shown, self._resources.effect_graph)
        return result

    def _note_class(self, found: Sequence[Finding], tallied: Tally) -> None:
        by_id = {effect.id: effect for effect in tallied.reports}
        open_findings = [finding for finding in found if finding.status is not Status.LISTED]
        effects = [by_id[finding.effect_id] for finding in open_findings]
        for mate, consulted in self._repository.class_mates(self._drug).items() if effects else ():
            listed = self._resources.judge(self._store).listed(consulted, effects)
            for finding, is_listed in zip(open_findings, listed, strict=True):
                if is_listed:
                    finding.listed_in_class.append(mate)

    def _drug_summary(self, docs: Sequence[RunDocument]) -> DrugSummary:
        own = (doc.document.product for doc in docs if doc.annotated.text.drug == self._drug.key)
        products = dict(Counter(filter(None, own)).most_common())
        return DrugSummary(name=self._drug.name, ingredients=list(self._drug.ingredients), products=products)


def _pages(docs: Sequence[RunDocument], *, relevant: bool) -> list[RankedPassage]:
    """The best passage of each independent document that was kept, or rejected. The weightiest come first."""
    groups: dict[int, list[RunDocument]] = defaultdict(list)
    for doc in docs:
        groups[doc.group].append(doc)
    pages = []
    for members in groups.values():
        if first := next((doc for doc in members if doc.judgement.relevant == relevant), None):
            pages.append(first.ranked_passage())
            pages[-1].repeats = [doc.document.key for doc in members if doc is not first]
    return sorted(pages, key=lambda page: (-page.weight, page.document))


def _counted(
    source: SourceSummary, docs: Sequence[RunDocument], dropped: Counter[tuple[str, str]]
) -> SourceSummary:
    own = [doc for doc in docs if doc.source == source.name]
    left_out = {reason: count for (name, reason), count in dropped.items() if name == source.name}
    relevant = sum(doc.judgement.relevant for doc in own)
    return source.model_copy(
        update={"documents": len(own), "relevant": relevant, "dropped": source.dropped | left_out}
    )


def _label_summary(label: Label) -> LabelSummary:
    return LabelSummary.model_validate(label, from_attributes=True)


def about_documents(drug: Drug, docs: Sequence[RunDocument]) -> Iterator[str]:
    independent = len({doc.group for doc in docs})
    if not docs:
        yield (
            f"Too little to tell: no document names {drug.name}. Search more sources, or load your own with "
            "`labelgap import documents`."
        )
    elif independent < thresholds.FEW_DOCUMENTS:
        yield f"Too little to tell: only {independent} independent document(s) name {drug.name}."
    if docs and all(doc.document.kind is Kind.PAPER for doc in docs):
        yield "Literature only: no web page or patient's post was read. `labelgap web` sets up web search."


def about_labels(
    drug: Drug, labels: Sequence[Label], docs: Sequence[RunDocument], resources: Resources
) -> Iterator[str]:
    if not labels:
        yield (
            f"No label for {drug.name} could be had, so nothing is known to be unlisted. Save its page from "
            "DailyMed and pass it with --label."
        )
        return
    covered = {route for label in labels for route in label.routes}
    others: Counter[str] = Counter()
    for product, count in Counter(doc.document.product for doc in docs if doc.document.product).items():
        routes = resources.drug_cells.read(product).routes_of(drug.key)
        if routes_differ(routes, covered):
            others[" or ".join(routes)] += count
    for route, count in others.most_common():
        yield f"{count} document(s) are about the {route} form, and the label is not. See --route."
