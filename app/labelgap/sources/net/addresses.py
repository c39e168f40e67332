"""Keeps untrusted links away from private IP addresses."""

import asyncio
from contextlib import suppress
from ipaddress import IPv6Address, ip_address, ip_network

import httpx

from labelgap.core.errors import ServiceError
from labelgap.core.settings import Settings
from labelgap.sources.net.http import CONNECT_SECONDS, HttpClient, as_service_errors

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Python counts some of these as global: protocol assignments, relays, and IPv6's documentation range.
_SPECIAL = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20")))


class NotPublic(ServiceError):
    """A link into the operator's own machine or network."""


def is_public(text: str) -> bool:
    """Whether an IP address is on the open internet. Of IPv6 forms that wrap IPv4, only NAT64 can be."""
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return is_public(str(ip_address(address.packed[-4:])))
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast and not any(address in net for net in _SPECIAL)


def is_trusted(settings: Settings, url: httpx.URL) -> bool:
    """Whether the operator allowed this host, whatever its address, in LABELGAP_TRUSTED_HOSTS."""
    trusted = {host.strip().lower() for host in settings.trusted_hosts.split(",")}
    return url.host in trusted or url.netloc.decode() in trusted


async def public_addresses(client: HttpClient, url: httpx.URL) -> list[str]:
    """The IP addresses of the link's host, IPv4 first. Raises NotPublic unless all are public."""
    client.require_online()
    addresses = await _addresses(client, url.raw_host.decode())
    if not addresses or not all(map(is_public, addresses)):
        raise NotPublic("is not at a public address; add its host to LABELGAP_TRUSTED_HOSTS to allow it")
    return sorted(addresses, key=lambda address: ":" in address)


async def _addresses(client: HttpClient, host: str) -> list[str]:
    with suppress(ValueError):
        return [str(ip_address(host))]
    with as_service_errors():
        async with asyncio.timeout(CONNECT_SECONDS):
            return await client.resolver(host)


def pinned_request(url: httpx.URL, address: str) -> httpx.Request:
    """A request to the IP address that was checked, so that no second look-up can lead elsewhere."""
    return httpx.Request(
        "GET",
        url.copy_with(host=address),
        headers={"Host": url.netloc.decode()},
        # The certificate is still checked against the name.
        extensions={"sni_hostname": url.raw_host.decode()},
    )
