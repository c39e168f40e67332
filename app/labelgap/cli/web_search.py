"""Choosing a web search engine: `labelgap web`, and the offer that the first `find` makes."""

import sys

import typer

from labelgap.cli.terminal import warn

OFFER = """\
Without a web search engine, labelgap reads only the literature and your own documents.
  ddgs      needs no key. It scrapes public search pages, which their terms may forbid; its makers offer it
            for educational use.
  brave     the Brave Search API. Needs a key.
  serpapi   Google's results through SerpApi. Needs a key.
  searxng   your own SearXNG server, with JSON turned on. Needs its address.
  none      literature only."""


def web() -> None:
    """Choose a web search engine, and remember the choice."""
    from labelgap.core.settings import load_settings, save_setting
    from labelgap.sources.search.names import ENGINE_SETTINGS

    settings = load_settings()
    warn(OFFER)
    while (choice := typer.prompt("Which one?", default="none", err=True).strip().lower()) != "none":
        if choice in ENGINE_SETTINGS:
            break
        warn(f"Answer {', '.join(ENGINE_SETTINGS)} or none.")
    # "ddgs" always gets an answer, which is what stops the offer from coming again.
    answers = dict.fromkeys(ENGINE_SETTINGS.values(), "") | {"ddgs": str(choice == "ddgs")}
    if choice not in ("ddgs", "none"):
        secret = choice != "searxng"
        question = "Key" if secret else "Address"
        answers[ENGINE_SETTINGS[choice]] = typer.prompt(question, hide_input=secret, err=True)
    for name, value in answers.items():
        save_setting(settings, name, value)
    warn("Remembered. `labelgap web` changes it.")


def offer_once() -> None:
    from labelgap.core.settings import load_settings
    from labelgap.sources.search.names import web_engines

    settings = load_settings()
    undecided = settings.ddgs is None and not web_engines(settings) and not settings.offline
    if undecided and sys.stdin.isatty() and sys.stderr.isatty():
        web()
