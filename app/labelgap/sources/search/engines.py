"""Choosing a web search engine, which `labelgap web` and the search page both offer."""

from typing import NamedTuple

from labelgap.core.errors import BadInput
from labelgap.core.limits import URL_CHARACTERS
from labelgap.core.settings import Settings, save_setting
from labelgap.sources.search.table import SOURCES, web_engines

NONE = "none"
# What is asked for, by the ending of an engine's setting. A switch needs no question.
_QUESTIONS = {"key": "Key", "url": "Address"}


class EngineOffer(NamedTuple):
    name: str
    text: str
    # "Key", "Address", or "" if it needs neither.
    question: str


def engine_offers() -> list[EngineOffer]:
    """The easiest to set up come first."""
    offers = (
        EngineOffer(name, source.offer, _QUESTIONS.get(source.setting.rpartition("_")[2], ""))
        for name, source in SOURCES.items()
        if source.offer
    )
    return sorted(offers, key=lambda offer: ["", *_QUESTIONS.values()].index(offer.question))


def is_undecided(settings: Settings) -> bool:
    return settings.ddgs is None and not web_engines(settings) and not settings.offline


def choose_engine(settings: Settings, choice: str, answer: str = "") -> list[str]:
    """Saves an engine's name, or "none", with its key or address. Returns the names of the settings saved."""
    questions, answer = {offer.name: offer.question for offer in engine_offers()}, answer.strip()
    if choice not in (*questions, NONE):
        raise BadInput(f"Choose {', '.join(questions)} or {NONE}.")
    # A switch always gets an answer, which is what stops the offer from coming again.
    values = {name: "" if question else str(name == choice) for name, question in questions.items()}
    if question := questions.get(choice):
        _check(answer, question, SOURCES[choice].title)
        values[choice] = answer
    for name, value in values.items():
        save_setting(settings, SOURCES[name].setting, value)
    return [SOURCES[name].setting for name in values]


def _check(answer: str, question: str, engine: str) -> None:
    if not (0 < len(answer) <= URL_CHARACTERS and answer.isprintable() and " " not in answer):
        raise BadInput(f"{engine} needs its {question.lower()}, on one line and without spaces.")
    if question == "Address" and not answer.lower().startswith(("http://", "https://")):
        raise BadInput(f"{engine}'s address must start with http:// or https://.")
