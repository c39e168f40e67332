"""Choosing a web search engine: `labelgap web`, and the offer that the first `find` makes."""

import sys
from textwrap import fill

import typer

from labelgap.cli.terminal import warn

# What is asked for, by the ending of an engine's setting. A switch needs no question.
_QUESTIONS = {"key": "Key", "url": "Address"}


def web() -> None:
    """Choose a web search engine, and save_setting the choice."""
    from labelgap.core.settings import load_settings, save_setting
    from labelgap.sources.search.table import SOURCES

    settings = load_settings()
    engines = {name: source for name, source in SOURCES.items() if source.offer}
    questions = {name: _QUESTIONS.get(each.setting.rpartition("_")[2], "") for name, each in engines.items()}
    warn("Without a web search engine, labelgap reads only the literature and your own documents.")
    # The easiest to set up come first.
    for name in sorted(engines, key=lambda name: ["", *_QUESTIONS.values()].index(questions[name])):
        warn(fill(f"  {name:<9} {engines[name].offer}", 110, subsequent_indent=" " * 12))
    warn("  none      literature only.")
    while (choice := typer.prompt("Which one?", default="none", err=True).strip().lower()) != "none":
        if choice in engines:
            break
        warn(f"Answer {', '.join(engines)} or none.")
    # A switch always gets an answer, which is what stops the offer from coming again.
    answers = {name: "" if questions[name] else str(name == choice) for name in engines}
    if question := questions.get(choice):
        answers[choice] = typer.prompt(question, hide_input=question == "Key", err=True)
    for name, value in answers.items():
        save_setting(settings, engines[name].setting, value)
    warn("Remembered. `labelgap web` changes it.")


def offer_once() -> None:
    from labelgap.core.settings import load_settings
    from labelgap.sources.search.table import web_engines

    settings = load_settings()
    undecided = settings.ddgs is None and not web_engines(settings) and not settings.offline
    if undecided and sys.stdin.isatty() and sys.stderr.isatty():
        web()
