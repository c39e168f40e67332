"""The table of online sources, which the commands, the pages and `doctor` all read.

To add one, write a module beside this one and give it a row. A source of documents has the function
`search(client, queries, pages, collector)`, as in `europepmc.py`. A web search engine, which gives links, has
`result_page(client, query, page)`, as in `searxng.py`. A key or address needs a field in `core/settings.py`.
"""

from dataclasses import dataclass

from labelgap.core.settings import Settings

# The source name of pages that the user gave with `--url`.
URL = "url"
# It comes first in the table, since Europe PMC asks only for what it lacks.
PUBMED = "pubmed"


@dataclass(frozen=True, slots=True)
class SearchSource:
    # Its name on web pages.
    title: str
    # "module:function". It is imported only to search, since the HTTP client is slow to load.
    function: str
    # The setting that turns it on: NAME_key, NAME_url or a switch. Without one, it is always on.
    setting: str = ""
    # A cheap address for `doctor` to ask. Braces stand for a setting.
    probe: str = ""
    # In charts, as CSS.
    colour: str = ""
    # What the offer of engines says of it. Having this marks the source as a web search engine.
    offer: str = ""


# By the name that `--source` takes. A document that several find is credited to the first.
SOURCES = {
    PUBMED: SearchSource(
        "PubMed",
        "labelgap.sources.search.pubmed:search",
        probe="{pubmed_url}/einfo.fcgi",
        colour="light-dark(#3c5fa5, #86a5e3)",
    ),
    "europepmc": SearchSource(
        "Europe PMC",
        "labelgap.sources.search.europepmc:search",
        probe="{europepmc_url}/search?query=aspirin&pageSize=1&format=json",
        colour="light-dark(#9a6bb8, #bf9bd8)",
    ),
    "brave": SearchSource(
        "Brave",
        "labelgap.sources.search.brave:result_page",
        setting="brave_key",
        probe="{brave_url}/web/search",
        colour="#d99a3d",
        offer="the Brave Search API. Needs a key.",
    ),
    "searxng": SearchSource(
        "SearXNG",
        "labelgap.sources.search.searxng:result_page",
        setting="searxng_url",
        probe="{searxng_url}/",
        colour="#cf7466",
        offer="your own SearXNG server, with JSON turned on. Needs its address.",
    ),
    "serpapi": SearchSource(
        "SerpApi",
        "labelgap.sources.search.serpapi:result_page",
        setting="serpapi_key",
        probe="{serpapi_url}/search.json",
        colour="#cf7466",
        offer="Google's results through SerpApi. Needs a key.",
    ),
    "ddgs": SearchSource(
        "Web search",
        "labelgap.sources.search.ddgs:result_page",
        setting="ddgs",
        colour="#d99a3d",
        offer="needs no key. It scrapes public search pages, which their terms may forbid; "
        "its makers offer it for educational use.",
    ),
}


def available_sources(settings: Settings) -> list[str]:
    """The names of the sources that need no setting, or have theirs."""
    return [name for name, row in SOURCES.items() if not row.setting or getattr(settings, row.setting)]


def web_engines(settings: Settings) -> list[str]:
    """The names of the web search engines that are set up."""
    return [name for name in available_sources(settings) if SOURCES[name].offer]
