"""The `labelgap-train` command. Each command imports what it needs when it runs."""

import logging
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from labelgap.cli.terminal import Json, open_workspace, print_json, progress_display, run_command, say, warn
from labelgap.core.errors import BadInput, LabelgapError, SourcesFailed
from labelgap_training.nightly import cli as nightly

if TYPE_CHECKING:
    from labelgap.run.workspace import Workspace
    from labelgap_training.forum.tables import ResultTable

cli = typer.Typer(
    help="Retrain, switch, rebuild and measure labelgap's models.",
    no_args_is_help=True,
    add_completion=False,
    # A traceback's local variables could hold an API key.
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
evaluate = typer.Typer(help="Measure the models on public data.", no_args_is_help=True, rich_markup_mode=None)
cli.add_typer(evaluate, name="evaluate")
cli.command()(nightly.nightly)
cli.command()(nightly.tune_tagger)
cli.add_typer(nightly.models, name="models")


class RuleName(StrEnum):
    STRICT = "strict"
    PAPER = "paper"


Data = Annotated[Path, typer.Argument(help="The folder of public data sets.", exists=True, file_okay=False)]
Out = Annotated[Path, typer.Option(help="Where to write the model.")]
Work = Annotated[Path | None, typer.Option(help="A scratch home to keep, so that a second run reads less.")]
RuleOption = Annotated[RuleName, typer.Option(help="How to label automatically.")]


@cli.command()
def label(
    drugs: Annotated[list[str] | None, typer.Argument(help="By default, all with a stored label.")] = None,
    source: Annotated[list[str] | None, typer.Option(help="Also ask this online source.")] = None,
    pages: Annotated[int, typer.Option(min=1, help="Documents for each query.")] = 50,
    rule: RuleOption = RuleName.STRICT,
) -> None:
    """Label your stored documents automatically, by each drug's indications and known side effects."""
    from labelgap_training.relevance.labelling import fetch, label_stored, stored_topics
    from labelgap_training.relevance.rules import RULES

    workspace = open_workspace()
    topics = stored_topics(workspace, [workspace.resources().catalog.resolve(name) for name in drugs or ()])
    if not topics:
        raise BadInput(
            "No stored label names both indications and side effects. Run `labelgap import labels`."
        )
    results = fetch(workspace, topics, source, pages) if source else []
    for problem in dict.fromkeys(f"{result.name} {result.reason}" for result in results if result.reason):
        warn(problem)
    for example in label_stored(workspace, topics, RULES[rule]):
        print_json({"document": example.document.key, "drug": example.drug, "answer": example.answer})
    if results and all(result.status == "failed" for result in results):
        raise SourcesFailed("Every source failed, so only stored documents were labelled.")


@cli.command()
def fit(data: Data, out: Out, work: Work = None, rule: RuleOption = RuleName.STRICT) -> None:
    """Fit the relevance network on the public data, without the texts that it is scored on."""
    from labelgap_dictionaries.feature_tables import load_sections
    from labelgap_training.relevance.examples import first_marks_of, marks_of
    from labelgap_training.relevance.fitting import fit_network, save_network
    from labelgap_training.relevance.gathering import gather
    from labelgap_training.relevance.rules import RULES

    with _scratch(work) as workspace, progress_display() as progress:
        gathered = gather(data, workspace, RULES[rule])
        examples = [*gathered.judged, *gathered.automatic]
        # One network judges texts after both readers, and after the first alone.
        marks = [*marks_of(examples, workspace, progress), *first_marks_of(examples, workspace, progress)]
        save_network(fit_network(examples * 2, marks, load_sections()), out)
    for name, own in (("judged", gathered.judged), ("automatic", gathered.automatic)):
        print_json({"labels": name, **Counter(f"{e.document.kind} {e.answer}" for e in own)})


@evaluate.command()
def relevance(
    data: Data,
    cases: Annotated[list[Path] | None, typer.Argument(help="Relevance cases, as JSON Lines.")] = None,
    work: Work = None,
    rule: RuleOption = RuleName.STRICT,
) -> None:
    """Score the network beside the paper's features alone, logistic regression and the reader's rule."""
    from labelgap_training.relevance import evaluation
    from labelgap_training.relevance.gathering import gather
    from labelgap_training.relevance.rules import RULES

    with _scratch(work) as workspace, progress_display() as progress:
        for line in evaluation.evaluate(
            gather(data, workspace, RULES[rule]), cases or [], workspace, progress
        ):
            print_json(line)


@evaluate.command()
def claims(
    data: Data,
    split: Annotated[Literal["dev", "blind"], typer.Option(help="Tune only on dev.")] = "dev",
    fast: Annotated[bool, typer.Option("--fast", help="Use the first reader alone.")] = False,
) -> None:
    """Score what `find` would count, on model-labelled abstracts, reviews, pages and posts."""
    from labelgap_training.second_reader.measuring import measure

    with _scratch(None) as workspace:
        for line in measure(data, split, workspace.resources(), fast=fast):
            print_json(line)


@evaluate.command()
def forum(data: Data, as_json: Json = False) -> None:
    """Print Liu and Chen's Tables 1 and 2, in Markdown, with the reader as another row."""
    from labelgap_training.forum import evaluation

    with _scratch(None) as workspace:
        _print_tables(evaluation.evaluate(data, workspace.resources()), as_json)


@cli.command()
def case_study(data: Data, as_json: Json = False) -> None:
    """Run Liu and Chen's case study of diabetes drugs, and print its tables in Markdown."""
    from labelgap_training.forum.case_study import case_study

    with _scratch(None) as workspace:
        _print_tables(case_study(data, workspace.resources()), as_json)


@cli.command()
def kernel(data: Data, out: Out) -> None:
    """Refit the path classifier of LABELGAP_RELATION=kernel."""
    from labelgap_training.forum.fitting import fit_kernel

    print_json(fit_kernel(data, out))


@cli.command()
def agreement(data: Data, work: Work = None) -> None:
    """Measure both automatic rules against people's labels."""
    from labelgap_training.relevance import agreement

    with _scratch(work) as workspace:
        for line in agreement.agreement(data, workspace):
            print_json(line)


@cli.command()
def tagger(data: Data, out: Out) -> None:
    """Rebuild the tagger that finds effects, their roles and their drugs."""
    from labelgap_training.tagger.recipe import train

    _show_steps()
    train(data, out)


@cli.command()
def second_reader(data: Data, out: Out) -> None:
    """Rebuild the network that decides which candidates are reports."""
    from labelgap_training.second_reader.recipe import train

    _show_steps()
    with _scratch(None) as workspace:
        train(data, out, workspace.resources())


@cli.command()
def background(data: Data, out: Out, work: Work = None) -> None:
    """Count how often each effect is reported for many drugs, for the ratios of a first run."""
    from labelgap_training.background import count_background

    with _scratch(work) as workspace, progress_display() as progress:
        count_background(data, out, workspace, progress)


@cli.command()
def encoder(data: Data, out: Out) -> None:
    """Rebuild the encoder that maps wordings to effects."""
    from labelgap_training.encoder.building import build

    print_json(build(data, out))


@cli.command()
def codes(folder: Annotated[Path, typer.Argument(exists=True, file_okay=False)]) -> None:
    """Encode the effects dictionary again with the encoder in this folder, after wordings were added."""
    from labelgap_training.encoder.codes import store_codes

    store_codes(folder)


def main() -> None:
    run_command(_with_extra)


def _with_extra() -> None:
    try:
        cli()
    except ModuleNotFoundError as error:
        raise LabelgapError(
            f"This command needs {error.name}. Run: pip install 'labelgap[train,parser]'"
        ) from error


def _show_steps() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("labelgap_training").setLevel(logging.INFO)


def _print_tables(tables: Iterator["ResultTable"], as_json: bool) -> None:
    for table in tables:
        if as_json:
            for record in table.records():
                print_json(record)
        else:
            say(table.markdown())


@contextmanager
def _scratch(work: Path | None) -> Iterator["Workspace"]:
    """The public texts stay out of the user's own home."""
    from labelgap.core.settings import load_settings
    from labelgap.run.workspace import Workspace

    with tempfile.TemporaryDirectory() as temporary:
        yield Workspace(
            load_settings().model_copy(update={"home": work or Path(temporary), "relation": "reader"})
        )
