"""Try the endpoint that the settings name on the shipped gate set, and record how it did."""

import datetime
from concurrent.futures import ThreadPoolExecutor

from labelgap.core.errors import BadInput
from labelgap.core.files import write_whole
from labelgap.core.mention import Answer
from labelgap.core.progress import Progress
from labelgap.core.settings import Settings
from labelgap.models.endpoint import EndpointTrial, named_endpoint
from labelgap.models.second_reader import load_second_reader
from labelgap.models.versions import ScoreComparison
from labelgap.reading.second import Opinion, SecondReader
from labelgap.run.endpoint_reader import EndpointReader
from labelgap.run.workspace import Workspace
from labelgap_training.nightly.gate import figure
from labelgap_training.nightly.questions import Questions, harms, written_questions
from labelgap_training.nightly.written import written_texts

# How many points an endpoint may score below the shipped second reader, and still serve.
ALLOWANCE = 3


def try_endpoint(workspace: Workspace, progress: Progress) -> EndpointTrial:
    """Only invented texts are sent. If the endpoint fails, nothing is recorded."""
    settings, resources = workspace.settings, workspace.resources()
    if not (endpoint := named_endpoint(settings)):
        raise BadInput(
            "Name the endpoint first, in LABELGAP_SECOND_READER_URL and LABELGAP_SECOND_READER_MODEL."
        )
    if not resources.reads_twice:
        raise BadInput("There is no second reader while LABELGAP_DOMAIN or LABELGAP_RELATION is set.")
    questions = list(written_questions(written_texts(resources), resources))
    said = _opinions(EndpointReader(endpoint, settings), questions, settings, progress)
    shipped, truth = _opinions(load_second_reader(), questions, settings, progress), harms(questions)
    bar = _figure(shipped, truth)
    trial = EndpointTrial(
        model=endpoint.model,
        created=datetime.datetime.now(datetime.UTC),
        score=ScoreComparison(
            examples=len(truth), serving=bar, candidate=_figure(said, truth), least=round(bar - ALLOWANCE, 2)
        ),
        dropped=said.count(None),
    )
    write_whole(endpoint.trial_file(settings.home), trial.model_dump_json(indent=2))
    return trial


def _opinions(
    reader: SecondReader, questions: list[Questions], settings: Settings, progress: Progress
) -> list[Opinion | None]:
    opinions: list[Opinion | None] = []
    with ThreadPoolExecutor(settings.workers) as threads:
        for done, own in enumerate(threads.map(reader.opinions, (one.case for one in questions)), start=1):
            opinions += own
            progress("checking", done, len(questions))
    return opinions


def _figure(opinions: list[Opinion | None], truth: list[bool]) -> float:
    """A dropped answer is a wrong one."""
    pairs = zip(opinions, truth, strict=True)
    return figure([(said.answer is Answer.HARM if said else not harm, harm) for said, harm in pairs])
