"""Put together all that is known of one drug and one effect."""

import datetime
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial

from labelgap.core.drug import Drug
from labelgap.core.label import Status, Verdict
from labelgap.core.mention import Effect
from labelgap.drugs.classes import plural
from labelgap.findings import ranking, thresholds
from labelgap.findings.faers import DrugFaers, add_to_findings
from labelgap.findings.report import Evidence, SetAside
from labelgap.findings.sorting import finding_of
from labelgap.findings.tally import Reason
from labelgap.findings.views import fill
from labelgap.labels.choice import ConsultedLabels
from labelgap.review.asking.answer import ClassLabel, DrugAnswer, FoundPaper, Literature
from labelgap.review.asking.grid import only_drug_facts
from labelgap.review.asking.label_mentions import label_mentions
from labelgap.review.asking.lookups import Lookup
from labelgap.review.asking.stored_reports import DrugReports, counted_reports
from labelgap.review.asking.suspicion import weighed
from labelgap.review.asking.topic import Topic
from labelgap.review.wording import counted
from labelgap.run.faers_counts import best_counts
from labelgap.run.resources import Resources
from labelgap.run.stored_reading import stored_vectors
from labelgap.run.workspace import Workspace
from labelgap.sources.search.table import SOURCES


class DrugAnswerer:
    """Answers one topic for any drug."""

    def __init__(self, topic: Topic, workspace: Workspace, resources: Resources) -> None:
        self._topic, self._resources = topic, resources
        self._store, self._labels = workspace.store, workspace.labels()
        self._judge = resources.judge(workspace.store)

    def effect_ids(self, names: dict[str, str]) -> list[str]:
        """Of a drug's effects, given as names by id, the ids that the answer needs."""
        topic = self._topic
        ids = [effect.id for effect in (*topic.counted, *topic.nearby)]
        if asked := [effect for effect in topic.effects if not effect.known]:
            concepts = self._resources.vocabulary.concepts
            others = [Effect(id_, name) for id_, name in names.items() if id_ not in concepts]
            vectors = partial(stored_vectors, store=self._store, resources=self._resources)
            # Named three times, the words asked about lead the group of those like them.
            leaders = self._resources.normaliser.group([*asked * 3, *others], vectors)
            ids += [effect.id for effect in others if leaders[effect] in asked]
        return ids

    def answer(
        self, drug: Drug, consulted: ConsultedLabels, reports: DrugReports, lookup: Lookup | None
    ) -> DrugAnswer:
        topic, reviewed = self._topic, reports.reviewed
        nearby = {effect.id: effect.name for effect in topic.nearby}
        ids = [id_ for id_ in dict.fromkeys(reports.chosen) if id_ not in nearby]
        by_effect = counted_reports(reviewed)
        evidence = _one_per_document(each for id_ in ids for each in by_effect.get(id_, ()))
        if set(topic.forms) != {effect.name for effect in topic.effects}:
            evidence.sort(key=lambda report: report.form not in topic.forms)
        verdict = self._verdict(consulted)
        judged = reviewed.findings.get(topic.effects[0].id) if len(topic.effects) == 1 else None
        if judged and judged.overruled:
            verdict = replace(verdict, status=judged.status, graver=False)
        effect = replace(topic.effects[0], name=topic.name, serious=any(e.serious for e in topic.effects))
        answer = DrugAnswer(
            **dict(finding_of(effect, verdict, evidence)),
            drug=drug.name,
            ingredients=list(drug.ingredients),
            drug_class=next(map(plural, drug.classes), None),
            labels=reviewed.report.labels,
            label_mentions=label_mentions(topic, verdict, consulted, self._judge, self._resources.vocabulary),
            documents=reviewed.report.documents.independent,
            reporting=reviewed.report.documents.reporting,
            set_aside=_set_aside(reviewed.report.set_aside, ids, evidence),
            nearby=dict(
                Counter(name for id_, name in nearby.items() for _ in by_effect.get(id_, ())).most_common()
            ),
            treats=verdict.indication,
            literature=self._literature(lookup, evidence) if lookup else None,
        )
        answer.includes = [effect.name for effect in topic.narrower if by_effect.get(effect.id)]
        if judged:
            answer.decision, answer.overruled = judged.decision, judged.overruled
        if faers := best_counts(lookup.faers if lookup else None, lambda: reports.faers):
            self._add_faers(answer, faers)
        answer.notes = [*consulted.notes, *_cautions(answer)]
        answer.incomplete = list(_failures(answer, lookup))
        fill([*evidence, *(e for entry in answer.set_aside for e in entry.evidence)], self._store.documents)
        return weighed(answer)

    def add_class(self, answer: DrugAnswer, drug: Drug, siblings: Iterable[Drug]) -> None:
        """Adds what the class's stored labels say, and names the `siblings` that have none."""
        mates = self._labels.class_mates(drug)
        verdicts = {key: self._verdict(own) for key, own in mates.items()}
        found = [
            ClassLabel(drug=key, status=v.status, label_match=v.match, drug_facts=only_drug_facts(mates[key]))
            for key, v in verdicts.items()
        ]
        found += [ClassLabel(drug=s.key, status=Status.NO_LABEL) for s in siblings if s.key not in verdicts]
        answer.class_labels = sorted(found, key=lambda each: (list(Status).index(each.status), each.drug))
        answer.listed_in_class = [each.drug for each in answer.class_labels if each.status is Status.LISTED]

    def _verdict(self, consulted: ConsultedLabels) -> Verdict:
        """The same as `check` gives."""
        return self._judge.check(consulted, [self._topic.words])[0].verdict

    def _add_faers(self, answer: DrugAnswer, faers: DrugFaers) -> None:
        answer.faers_summary = faers.summary
        add_to_findings([answer], faers)
        others = [faers.events[effect.id] for effect in self._topic.counted[1:] if effect.id in faers.events]
        others.sort(key=lambda event: -event.evidence.reports)
        answer.faers_others = {event.effect.name: event.evidence for event in others}

    def _literature(self, lookup: Lookup, evidence: list[Evidence]) -> Literature:
        reporting = {each.document for each in evidence}
        papers = [
            FoundPaper(
                document=key,
                title=paper.title,
                url=paper.url,
                date=paper.date,
                study_type=paper.study_type,
                counted=key in reporting,
            )
            for key, paper in self._store.documents.get(lookup.papers).items()
        ]
        papers.sort(
            key=lambda paper: (paper.counted, paper.date or datetime.date.min, paper.document), reverse=True
        )
        return Literature(searched=lookup.when, sources=lookup.sources, papers=papers)


def _one_per_document(reports: Iterable[Evidence]) -> list[Evidence]:
    """The most telling first. A document that names two forms of the effect is one report."""
    best: dict[str, Evidence] = {}
    for report in sorted(reports, key=ranking.by_strength):
        best.setdefault(report.document, report)
    return list(best.values())


def _set_aside(entries: Iterable[SetAside], ids: Collection[str], evidence: list[Evidence]) -> list[SetAside]:
    """Leaves out what only repeats a counted document, such as "the rash has gone" after "I got a rash"."""
    reporting, kept = {each.document for each in evidence}, []
    for entry in entries:
        if entry.effect_id in ids and entry.reason != Reason.BELOW_FLOOR:
            own = [each for each in entry.evidence if each.document not in reporting]
            documents = entry.documents - (len(entry.evidence) - len(own))
            kept += [entry.model_copy(update={"evidence": own, "documents": documents})] if documents else []
    return sorted(kept, key=lambda entry: (-entry.documents, entry.reason, entry.effect))


def _cautions(answer: DrugAnswer) -> Iterator[str]:
    if 0 < answer.documents < thresholds.FEW_DOCUMENTS:
        yield f"Only {counted(answer.documents, 'document')} about it could be read, too few to tell much."
    for source in answer.literature.sources if answer.literature else ():
        if source.cut:
            yield f"The search of {SOURCES[source.name].title} was cut at its limit: {source.extent}."


def _failures(answer: DrugAnswer, lookup: Lookup | None) -> Iterator[str]:
    for source in lookup.sources if lookup else ():
        if source.status != "ok":
            yield f"{SOURCES[source.name].title} {(source.reason or 'failed').rstrip('.')}."
    if lookup and lookup.label_failure:
        yield lookup.label_failure
    if answer.faers_summary and answer.faers_summary.failure:
        yield answer.faers_summary.failure
