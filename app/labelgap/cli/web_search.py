"""Choosing a web search engine: `labelgap web`, and the offer that the first `find` makes."""

import sys
from textwrap import fill

import typer

from labelgap.cli.terminal import warn


def web() -> None:
    """Choose a web search engine, and remember the choice."""
    from labelgap.core.settings import load_settings
    from labelgap.sources.search.engines import NONE, choose_engine, engine_offers

    offers = {offer.name: offer for offer in engine_offers()}
    warn("Without a web search engine, labelgap reads only the literature and your own documents.")
    for offer in offers.values():
        warn(fill(f"  {offer.name:<9} {offer.text}", 110, subsequent_indent=" " * 12))
    warn("  none      literature only.")
    while (choice := typer.prompt("Which one?", default=NONE, err=True).strip().lower()) != NONE:
        if choice in offers:
            break
        warn(f"Answer {', '.join(offers)} or none.")
    question = offers[choice].question if choice in offers else ""
    answer = typer.prompt(question, hide_input=question == "Key", err=True) if question else ""
    choose_engine(load_settings(), choice, answer)
    warn("Remembered. `labelgap web` changes it.")


def offer_once() -> None:
    from labelgap.core.settings import load_settings
    from labelgap.sources.search.engines import is_undecided

    if is_undecided(load_settings()) and sys.stdin.isatty() and sys.stderr.isatty():
        web()
