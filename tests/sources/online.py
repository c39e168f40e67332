"""Runs the online sources from ordinary tests."""

import asyncio

from labelgap.core.settings import Settings
from labelgap.sources.net.http import HttpClient
from labelgap.sources.search.searching import DrugQuery, fetch_urls, search

ZORVA = DrugQuery("Zorva", ("zorvatin",))


def run(call, transport=None, resolver=None, **settings):
    """Awaits `call(network)`. Names are never looked up unless a fake resolver is given."""

    async def no_lookups(host):
        raise AssertionError(f"looked up {host}")

    async def main():
        async with HttpClient(Settings(**settings), transport, resolver or no_lookups) as network:
            return await call(network)

    return asyncio.run(main())


def found(source, query=ZORVA, pages=10, **settings):
    return run(lambda network: search(network, source, query, pages, lambda *_: None), **settings)


def fetched(*urls, trusted_hosts="127.0.0.1", **settings):
    return run(lambda net: fetch_urls(net, urls, lambda *_: None), trusted_hosts=trusted_hosts, **settings)


def keys(result):
    return [document.key for document in result.documents]
