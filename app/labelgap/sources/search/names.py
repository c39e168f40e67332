"""What the online sources are called, and which are set up. Importing this loads no HTTP client."""

from labelgap.core.settings import Settings

LITERATURE = ("pubmed", "europepmc")
# Each web engine, with the setting that turns it on.
ENGINE_SETTINGS = {"brave": "brave_key", "searxng": "searxng_url", "serpapi": "serpapi_key", "ddgs": "ddgs"}
# Pages that the user named.
URL = "url"


def available_sources(settings: Settings) -> list[str]:
    """The literature, which needs no key, and the web engines that are set up."""
    return [*LITERATURE, *web_engines(settings)]


def web_engines(settings: Settings) -> list[str]:
    return [engine for engine, setting in ENGINE_SETTINGS.items() if getattr(settings, setting)]
