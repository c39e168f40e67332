"""The `labelgap` command. Each command imports what it needs when it runs, so `--help` is quick."""

import typer

from labelgap.cli import (
    admin,
    ask,
    check,
    crawl,
    demo,
    export,
    find,
    forget,
    imports,
    label,
    user,
    watch,
    web_search,
)
from labelgap.cli.terminal import run_command

cli = typer.Typer(
    help="Find side effects that people report for a drug and that its FDA label does not mention.",
    no_args_is_help=True,
    add_completion=False,
    # A traceback's local variables could hold an API key.
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
cli.command()(demo.demo)
cli.command()(find.find)
cli.command()(ask.ask)
cli.command()(ask.screen)
cli.command()(check.check)
cli.command()(check.read)
cli.add_typer(imports.cli, name="import")
cli.add_typer(label.cli, name="label")
cli.command()(crawl.crawl)
cli.add_typer(forget.cli, name="forget")
cli.command()(imports.update)
cli.command()(web_search.web)
cli.add_typer(watch.cli, name="watch")
cli.command()(export.export)
cli.command()(admin.serve)
cli.add_typer(user.cli, name="user")
cli.command()(admin.doctor)
cli.command()(admin.backup)
cli.command()(admin.restore)


def main() -> None:
    run_command(cli)
