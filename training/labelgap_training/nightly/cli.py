"""`labelgap-train nightly`, `tune-tagger` and `models`."""

import signal
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from labelgap.cli.terminal import Json, Offline, open_workspace, print_json, progress_display, say
from labelgap.cli.watch import nightly_workspace
from labelgap.core.progress import silent

if TYPE_CHECKING:
    from labelgap.models.jobs import JobReport
    from labelgap.models.versions import ModelCard, ModelRepository, ScoreComparison
    from labelgap.run.workspace import Workspace
    from labelgap_training.nightly.job import Job

models = typer.Typer(help="List and switch retrained models.", no_args_is_help=True, rich_markup_mode=None)

Quiet = Annotated[bool, typer.Option("--quiet", help="Print nothing unless something went wrong.")]
PartName = Literal["network", "tagger", "second-reader"]


def nightly(
    source: Annotated[
        list[str] | None, typer.Option(help="Ask this source for examples. By default, the literature.")
    ] = None,
    offline: Offline = False,
    quiet: Quiet = False,
    as_json: Json = False,
) -> None:
    """Learn from reviewers' decisions and new documents. Exits with 1 if the job or a source failed."""
    from labelgap.core.settings import load_settings
    from labelgap.sources.search.table import SOURCES
    from labelgap_training.nightly.night import night
    from labelgap_training.relevance.labelling import check_sources

    check_sources(source or (), load_settings())
    workspace = nightly_workspace(offline)
    sources = source or [name for name, row in SOURCES.items() if not row.setting]
    _run(workspace, "network", partial(night, sources=sources), quiet, as_json)


def tune_tagger(quiet: Quiet = False, as_json: Json = False) -> None:
    """Fine-tune the tagger on the passages that reviewers judged, behind the nightly job's gate."""
    from labelgap_training.nightly.tuning import tune

    _run(nightly_workspace(offline=True), "tagger", tune, quiet, as_json)


@models.command("list")
def list_models(as_json: Json = False) -> None:
    """Show each version with its state, its data and its figures."""
    from labelgap.core.settings import load_settings
    from labelgap.models.versions import ModelKind
    from labelgap.run.resources import Resources

    versions = _versions()
    listed = versions.listed()
    if as_json:
        return print_json([version.model_dump(mode="json") for version in listed])
    for version in listed:
        say(f"{version.name}  {version.created.astimezone():%Y-%m-%d %H:%M}  {version.state}")
        say("\n".join(_card_lines(version)))
    resources = Resources(load_settings())
    names = {part: resources.models.name(part) for part in ModelKind}
    if resources.endpoint:
        names[ModelKind.SECOND_READER] = f"{resources.endpoint.model}, at an endpoint"
    if resources.endpoint_note:
        say(resources.endpoint_note)
    return say("Serving: " + ", ".join(f"{part.words} {name}" for part, name in names.items()) + ".")


@models.command()
def promote(
    name: Annotated[str, typer.Argument(help="As `models list` shows it.")],
    force: Annotated[bool, typer.Option("--force", help="Even if the gate refused it.")] = False,
) -> None:
    """Put a version into service. A running server takes it from its next request on."""
    from labelgap.models.jobs import training_lock
    from labelgap_training.nightly import switching

    versions = _versions()
    with training_lock(versions.folder.parent):
        switching.promote(versions, versions.card(name), force=force)
    say(f"{name} is serving.")


@models.command()
def rollback(
    part: Annotated[PartName, typer.Argument(help="Which model.")] = "network",
    shipped: Annotated[bool, typer.Option("--shipped", help="Go all the way back.")] = False,
) -> None:
    """Go back to the model that served before."""
    from labelgap.models.jobs import training_lock
    from labelgap.models.versions import ModelKind
    from labelgap_training.nightly import switching

    versions, kind = _versions(), next(kind for kind in ModelKind if kind.slug == part)
    with training_lock(versions.folder.parent):
        name = switching.roll_back(versions, kind, all_the_way=shipped)
    say(f"Serving: {kind.words} {name}.")


@models.command()
def try_endpoint(as_json: Json = False) -> None:
    """Test the endpoint that the settings name as second reader. Exits with 1 if it may not serve."""
    from labelgap_training.nightly import endpoint

    with progress_display() as progress:
        trial = endpoint.try_endpoint(open_workspace(), progress)
    if as_json:
        print_json(trial.model_dump(mode="json"))
    else:
        say(
            f"Passed. {trial.model} is the second reader."
            if trial.passed
            else f"Refused. {trial.model} may not serve."
        )
        say(_trial_line("shipped passages", trial.score, "shipped"))
        say(f"  {trial.dropped:,} of its answers were missing or did not quote the text")
    raise typer.Exit(int(not trial.passed))


def _run(
    workspace: "Workspace", part: PartName, stages: Callable[["Job"], None], quiet: bool, as_json: bool
) -> None:
    from labelgap.models.versions import ModelKind
    from labelgap_training.nightly.job import Job

    # systemd and Docker stop a job with SIGTERM. It then ends as on Ctrl+C, with its report.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with progress_display() as progress:
            report = Job(workspace, ModelKind(part), silent if quiet else progress).run(stages)
    finally:
        signal.signal(signal.SIGTERM, before)
    if as_json:
        print_json(report.model_dump(mode="json"))
    elif report.troubled or not quiet:
        say("\n".join(_report_lines(report)))
    raise typer.Exit(int(report.troubled))


def _report_lines(report: "JobReport") -> list[str]:
    lines = [f"{report.outcome.capitalize()}. {report.summary}"]
    lines += _card_lines(report.candidate) if report.candidate else []
    lines += report.done
    if report.second_reader:
        first, *rest = _report_lines(report.second_reader)
        lines += [f"Second reader: {first}", *rest]
    return [*lines, *(f"Problem: {problem}" for problem in report.problems)]


def _card_lines(card: "ModelCard") -> list[str]:
    learnt = ", ".join(f"{count:,} {sort}" for sort, count in card.data.items())
    trials = (_trial_line(name, trial, card.rival) for name, trial in card.trials.items())
    return [f"  learnt from {learnt}", *trials]


def _trial_line(name: str, trial: "ScoreComparison", rival: str) -> str:
    least = "" if trial.least is None else f"; it needed {trial.least:.2f}"
    scores = f"{trial.candidate:.2f}, against {trial.serving:.2f} for {rival}"
    return f"  {name} ({trial.examples:,}): {scores}{least}"


def _versions() -> "ModelRepository":
    from labelgap.core.settings import load_settings
    from labelgap.models.versions import ModelRepository

    return ModelRepository(load_settings().home)
