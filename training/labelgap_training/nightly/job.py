"""What every training job shares: the lock, the report that it keeps as it goes, and the way into service."""

import datetime
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from labelgap.core.digest import digest
from labelgap.core.errors import LabelgapError
from labelgap.core.files import write_whole
from labelgap.core.progress import Progress
from labelgap.models.endpoint import named_endpoint
from labelgap.models.jobs import JobReport, JobStatus, report_file, training_lock
from labelgap.models.versions import ModelCard, ModelKind, ModelRepository, read_record
from labelgap.run.resources import Resources
from labelgap.run.workspace import Workspace
from labelgap_training.nightly import switching
from labelgap_training.nightly.gate import trials
from labelgap_training.nightly.judgements import Judged

# The serving models that have no part in a candidate: its own kind, and for the second reader the network,
# which is refitted after it. Otherwise each would be news to the other every night.
_NO_INPUTS = {
    ModelKind.NETWORK: ["network"],
    ModelKind.TAGGER: ["reader"],
    ModelKind.SECOND_READER: ["second_reader", "network"],
}


class Job:
    def __init__(self, workspace: Workspace, part: ModelKind, progress: Progress) -> None:
        self.as_served = workspace
        # Training reads thousands of documents that nobody asked about, so it sends none to an endpoint.
        own_reader = workspace.settings.model_copy(
            update={"second_reader_url": None, "second_reader_model": None}
        )
        self.workspace = Workspace(own_reader) if named_endpoint(workspace.settings) else workspace
        self.progress = progress
        self.night = JobReport(part=part, started=_now())
        self._versions = ModelRepository(workspace.settings.home)
        self._file = report_file(workspace.settings.home, part)
        self._began = time.monotonic()

    def run(self, stages: Callable[["Job"], None]) -> JobReport:
        """Raises Busy if another job is at work. Any other failure is in the report."""
        with training_lock(self.workspace.settings.home):
            try:
                self._take_over()
                stages(self)
            except KeyboardInterrupt:
                self.night = self.night.interrupted()
            except (LabelgapError, OSError) as error:
                self._fail(str(error))
            except Exception as error:
                self._fail(f"{type(error).__name__}, which is a fault in labelgap.")
                raise
            finally:
                self._close()
        return self.night

    def side_job(self, part: ModelKind, stages: Callable[["Job"], None]) -> JobReport:
        """Do another model's job as one stage of this one, which fails if that does."""
        job = _SideJob(self.workspace, part, self.progress)
        stages(job)
        return job.night.model_copy(update={"seconds": job.seconds()})

    def seconds(self) -> float:
        return round(time.monotonic() - self._began, 1)

    def stage(self, name: str) -> None:
        """The report names each stage before it begins, since a killed job can add nothing."""
        self.night.stage = name
        self._write(self.night.model_copy(update={"outcome": JobStatus.RUNNING}))

    def end(self, outcome: JobStatus, summary: str) -> None:
        self.night.outcome, self.night.summary = outcome, summary

    def inputs(self, *examples: object) -> str:
        """A digest of these and of all else that shapes a candidate or its trials."""
        part = self.night.part
        shipped = dict.fromkeys(_NO_INPUTS[part], part.shipped_version())
        return digest(self.workspace.resources().versions | shipped, examples)

    def tried_before(self, inputs: str) -> bool:
        """Ends the job if so. A candidate whose job died just before the switch doesn't count."""
        own = [version for version in self._versions.listed() if version.part is self.night.part]
        if own and (last := own[-1]).inputs == inputs and last.state != "never switched to":
            self.end(JobStatus.SKIPPED, f"Nothing is new since {last.name}.")
        return self.night.outcome is JobStatus.SKIPPED

    def offer(
        self, save: Callable[[Path], None], inputs: str, data: dict[str, int], judged: list[Judged]
    ) -> None:
        """Keep a candidate as a version, and put it into service if it passes on every frozen set."""
        part, serving = self.night.part, self.workspace.resources()
        self.stage("comparing the models")
        save(folder := switching.new_folder(self._versions, part))
        # What is tried is what was written, loaded as a server would load it.
        candidate = Resources(self.workspace.settings, replace(serving.models, **{part.value: folder}))
        self.night.candidate = card = ModelCard(
            name=folder.name,
            part=part,
            created=_now(),
            basis=part.shipped_version(),
            inputs=inputs,
            data=data,
            rival=serving.models.name(part),
            trials=trials(part, serving, candidate, judged, self.workspace.store),
        )
        switching.keep(self._versions, card)
        if card.worse_on:
            return self.end(JobStatus.REFUSED, f"{card.name} did worse on {' and '.join(card.worse_on)}.")
        self.stage("switching")
        switching.promote(self._versions, card)
        self.night.done.append(f"Put {card.name} into service, in place of {card.rival}.")
        level = all(trial.candidate >= trial.serving for trial in card.trials.values())
        how = f"did no worse than {card.rival} on any" if level else f"kept close to {card.rival} on every"
        return self.end(JobStatus.PROMOTED, f"{card.name} {how} frozen set.")

    def withdraw(self, why: str) -> None:
        """Put the shipped model back into service. `why` is a phrase to follow the other's name."""
        name = self.workspace.resources().models.name(self.night.part)
        switching.roll_back(self._versions, self.night.part, all_the_way=True)
        self.night.done.append(f"Withdrew {name}, which {why}.")

    def _take_over(self) -> None:
        switching.sweep(self._versions)
        try:
            last = read_record(JobReport, self._file) if self._file.exists() else None
        except LabelgapError:
            return self.night.problems.append("The last job's report could not be read, and is replaced.")
        if last and last.outcome is JobStatus.RUNNING:
            self.night.problems.append(f"The job of {last.started:%Y-%m-%d} was killed while {last.stage}.")
        return None

    def _fail(self, cause: str) -> None:
        self.end(JobStatus.FAILED, f"The job failed while {self.night.stage}: {cause}")

    def _close(self) -> None:
        self.night.seconds = self.seconds()
        try:
            switching.sweep(self._versions)
            self._write(self.night)
        except (LabelgapError, OSError) as error:
            self.night.problems.append(f"This report could not be kept: {error}")

    def _write(self, night: JobReport) -> None:
        write_whole(self._file, night.model_dump_json(indent=2))


class _SideJob(Job):
    def _write(self, night: JobReport) -> None:
        """Its report is kept as a part of the main job's."""


def _now() -> datetime.datetime:
    return datetime.datetime.now(datetime.UTC)
