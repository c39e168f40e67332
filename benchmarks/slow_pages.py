"""From a name to findings over 100 real pages on slow loopback hosts, against only fetching them in turn.

python -m benchmarks.slow_pages DATA

Each of 50 hosts has two pages, answers every request after 300 ms, and asks for a second between pages.
A stand-in for SearXNG gives the links. It is done with articles, and with the longer pages on drugs.
"""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path

import httpx

from benchmarks.harness import data_folder, json_lines, scratch_home

HOSTS, PAGES_A_HOST, DELAY, CRAWL_DELAY = 50, 2, 0.3, 1
# Given to every page, since one that never names the drug would not be read.
TITLE = '<meta name="citation_title" content="Lipitor made my hair fall out after {} days">'


class Site(ThreadingHTTPServer):
    def __init__(self, host: str, bodies: dict[str, str]) -> None:
        super().__init__((host, 0), _Handler)
        self.bodies = bodies | {"/robots.txt": f"User-agent: *\nCrawl-delay: {CRAWL_DELAY}\n"}
        self.url = f"http://{host}:{self.server_port}"
        self.visits: list[tuple[float, str]] = []
        threading.Thread(target=self.serve_forever, args=(5,), daemon=True).start()

    def was_treated_politely(self) -> bool:
        """robots.txt first, then each page once, one at a time and the asked time apart."""
        (asked, first), *pages = self.visits
        spaced = all(later[0] - earlier[0] >= CRAWL_DELAY for earlier, later in pairwise(pages))
        return (
            first == "/robots.txt" and len(pages) == PAGES_A_HOST and pages[0][0] >= asked + DELAY and spaced
        )


class _Handler(BaseHTTPRequestHandler):
    server: Site

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        self.server.visits.append((time.monotonic(), path))
        time.sleep(DELAY)
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(self.server.bodies[path].encode())

    def log_message(self, *_: object) -> None:
        pass


def in_turn(links: list[str]) -> float:
    with httpx.Client(trust_env=False) as client:
        began = time.perf_counter()
        for link in links:
            client.get(link).raise_for_status()
        return time.perf_counter() - began


def measure(data: Path, file: str) -> None:
    pages = (TITLE.format(n) + row["html"] for n, row in enumerate(json_lines(data / "text" / file)))
    hosts, paths = [f"127.0.1.{n + 1}" for n in range(HOSTS)], [f"/page{n}" for n in range(PAGES_A_HOST)]
    sites = [Site(host, {path: next(pages) for path in paths}) for host in hosts]
    links = [site.url + path for site in sites for path in paths]
    engine = Site("127.0.0.1", {"/search": json.dumps({"results": [{"url": link} for link in links]})})
    with scratch_home(searxng_url=engine.url, trusted_hosts=",".join(hosts), retry_wait_seconds="0") as home:
        home.prepare(data)
        cost = home.run("find", "Lipitor", "--source", "searxng", "--json")
    polite = all(site.was_treated_politely() for site in sites)
    report, baseline = json.loads(cost.out), in_turn(links)
    print(
        f"{file}\n  find {cost}: {report['documents']['found']} documents, {len(report['findings'])} findings"
    )
    print(f"  in turn {baseline:.1f} s: {baseline / cost.wall:.1f} times as fast. Polite: {polite}")


def main() -> None:
    data = data_folder(__doc__)
    for file in ("article_pages.jsonl.gz", "drug_pages.jsonl.gz"):
        measure(data, file)


if __name__ == "__main__":
    main()
