"""Compose the assessment of one signal: two or three pages on one drug and one effect."""

from collections.abc import Callable, Iterator
from itertools import groupby

from labelgap.core.document import Kind
from labelgap.core.label import Status
from labelgap.findings.ranking import faers_strength
from labelgap.review.asking.wording import class_mate_name, why_no_faers, why_no_reports
from labelgap.review.export import sections
from labelgap.review.export.cases import printed
from labelgap.review.export.cases.listing import Case, Source
from labelgap.review.export.citations import References
from labelgap.review.export.printing.blocks import (
    Action,
    Block,
    Facts,
    Heading,
    Paragraph,
    Printable,
    Row,
    Span,
    Table,
    Text,
)
from labelgap.review.export.subject import Subject
from labelgap.review.faers_wording import faers_sentence, what_was_counted
from labelgap.review.wording import counted, day, limits_of, sentence, without_commands

# So many rows keep it to three pages. A published case also takes a reference, so fewer of those fit.
CASES_SHOWN, PUBLISHED_SHOWN, STUDIES_SHOWN, QUOTES_SHOWN = 12, 8, 4, 3
_IN_CLASS = {
    Status.LISTED: "Listed for",
    Status.RELATED: "Related term",
    Status.UNLISTED: "Not listed for",
    Status.NO_LABEL: "No label read",
}


def assessment(subject: Subject, case_action: Callable[[Case], Action | None], *, whole: bool) -> Printable:
    """`case_action` gives the link beside a case on screen. With `whole`, no case or study is left out."""
    references = References()
    cases, studies = (len(subject.cases), len(subject.studies)) if whole else room_for(subject)
    blocks = [
        sections.prepared(subject.exported, subject.exported_by),
        *sections.cautions(subject.out_of_date, list(limits(subject))),
        *_question(subject),
        *_label(subject),
        *_cases(subject, cases, references, case_action),
        *_studies(subject.studies, studies, references),
        *_faers(subject),
        *_class(subject),
        Heading("Search log"),
        Facts(list(_log(subject)), "small"),
        *references.blocks(),
    ]
    return Printable("Signal assessment", title(subject), subject.exported_by, blocks)


def room_for(subject: Subject) -> tuple[int, int]:
    """How many of its cases, and how many of its studies, are listed."""
    published = sum(case.source.document.kind is Kind.PAPER for case in subject.cases)
    cases = max(PUBLISHED_SHOWN, CASES_SHOWN - published // 2)
    return min(cases, len(subject.cases)), min(STUDIES_SHOWN, len(subject.studies))


def title(subject: Subject) -> str:
    drug = sections.drug_title(subject.drug.name, subject.drug.ingredients)
    return f"{sentence(subject.answer.effect)} with {drug}"


def limits(subject: Subject) -> Iterator[str]:
    answer, general = subject.answer, subject.general_search
    if answer.incomplete:
        yield "The search is incomplete, so there may be more."
        yield from map(without_commands, answer.incomplete)
    if not answer.literature and (general is None or general.request.offline):
        yield "No literature search was made. Only stored documents were read."
    elif not answer.literature and general:
        yield "The search was for any harm from the drug, not for this effect."
        yield from limits_of(general)
    if answer.literature and any(source.cut for source in answer.literature.sources):
        yield "The search was cut at its limit, so there may be more papers."


def _question(subject: Subject) -> Iterator[Block]:
    answer = subject.answer
    wording = f" (asked as “{subject.asked}”)" if subject.asked.lower() != answer.effect.lower() else ""
    question = f"Is {answer.effect}{wording} a side effect of {subject.drug.name}, and does its label say so?"
    serious = Span(" It is a serious effect.", "alert") if answer.serious else ""
    rows: list[tuple[str, Text]] = [("Question", [question, serious]), ("Found", answer.why)]
    for name, decision in (("Conclusion", answer.decision), ("On FAERS", subject.signal_decision)):
        if decision:
            note = f"\n{decision.notes}" if decision.notes else ""
            rows.append(
                (name if answer.decision else "Conclusion", [*sections.decision_words(decision), note])
            )
    if not (answer.decision or subject.signal_decision):
        rows.append(("Conclusion", [Span("None yet.", "strong"), " No reviewer has decided on it."]))
    yield Heading("Question and conclusion")
    yield Facts(rows)


def _label(subject: Subject) -> Iterator[Block]:
    answer = subject.answer
    yield Heading("The label")
    yield Paragraph(sections.label_status(answer))
    quotes = [mention.quote for mention in answer.label_mentions[:QUOTES_SHOWN]]
    for quote in quotes or filter(None, [answer.label_match]):
        yield Paragraph(sections.quoted(quote), "quote")


def _cases(
    subject: Subject, room: int, references: References, action: Callable[[Case], Action | None]
) -> Iterator[Block]:
    answer, cases = subject.answer, subject.cases
    yield Heading("Cases")
    if not cases:
        yield Paragraph("No report tells of a single patient." if answer.reports else why_no_reports(answer))
        return
    includes = f" Counted with it: {', '.join(answer.includes)}." if answer.includes else ""
    shown = f" The {room} that tell most are listed." if cases[room:] else ""
    yield Paragraph(printed.summary(cases) + includes + shown)
    yield from printed.listing(cases[:room], references, action)


def _studies(studies: list[Source], room: int, references: References) -> Iterator[Block]:
    if not studies:
        return
    yield Heading("Studies and other reports")
    if studies[room:]:
        yield Paragraph(f"The strongest {room} of {len(studies):,}.")
    rows = [
        Row([references.cite(each.document, each.evidence.reporter), _says(each)]) for each in studies[:room]
    ]
    yield Table({"Source": 22, "What it says": 78}, rows)


def _says(study: Source) -> Text:
    """A trial of a regimen says little about one of its drugs, so the others are named."""
    others = ", ".join(study.evidence.also_blamed)
    blamed = Span(f" Also blames {others}.", "strong") if others else ""
    return [*sections.passage(study.evidence, sections.PASSAGE_CHARACTERS), blamed]


def _faers(subject: Subject) -> Iterator[Block]:
    faers, summary = subject.answer.faers_evidence, subject.answer.faers_summary
    yield Heading("FAERS")
    if faers:
        signal = "A signal." if faers_strength(faers) else "No signal." if faers.disproportion else ""
        yield Paragraph([Span(f"{signal} ".lstrip(), "strong"), faers_sentence(faers)])
    else:
        yield Paragraph(why_no_faers(subject.answer))
    if summary is None:
        return
    for name, other in list(subject.answer.faers_others.items())[:QUOTES_SHOWN]:
        yield Paragraph(f"{sentence(name)}: {faers_sentence(other)}")
    ratios = "Ratios above 1, and an IC above 0, mean more reports than expected. Intervals are 95%."
    about = (
        what_was_counted(summary, subject.drug.name),
        *summary.notes,
        faers and faers.disproportion and ratios,
    )
    yield Paragraph(" ".join(without_commands(each) for each in about if isinstance(each, str)), "small")


def _class(subject: Subject) -> Iterator[Block]:
    yield Heading("The class")
    by_status = groupby(subject.answer.class_labels or [], key=lambda sibling: sibling.status)
    rows = [(_IN_CLASS[status], ", ".join(map(class_mate_name, group))) for status, group in by_status]
    asked = subject.answer.class_labels is not None
    why_none = "No other drug of its class is known." if asked else "Its labels were not compared."
    yield Facts(rows) if rows else Paragraph(why_none)


def _log(subject: Subject) -> Iterator[tuple[str, Text]]:
    answer, general = subject.answer, subject.general_search
    read = counted(answer.documents, "independent document")
    yield "Read", f"{read} about the drug, as stored on {day(subject.exported)}."
    if answer.literature:
        yield from sections.source_rows(
            answer.literature.sources, f"For this effect, on {day(answer.literature.searched)}. "
        )
    if general and not general.request.offline:
        online = [source for source in general.sources if source.queries or source.status != "ok"]
        # Their queries fill a page, and the dossier has them.
        brief = [source.model_copy(update={"queries": []}) for source in online]
        yield from sections.source_rows(brief, f"For any harm, on {day(general.created)}. ")
    if answer.set_aside:
        reasons = "; ".join(f"{entry.reason} ({entry.documents:,})" for entry in answer.set_aside)
        yield "Not counted", f"Documents that mention it, by reason: {reasons}."
    if answer.nearby:
        yield "Close effects", "; ".join(f"{name} ({count:,})" for name, count in answer.nearby.items()) + "."
    yield from sections.basis_rows(answer.labels, subject.notes)
