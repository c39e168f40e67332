"""Which proxy a request goes through, by the usual variables or else the system's settings."""

from fnmatch import fnmatchcase
from ipaddress import ip_address, ip_network
from urllib.request import getproxies, proxy_bypass

import httpx

from labelgap.core.errors import ServiceError

_SCHEMES = ("http", "https", "socks5", "socks5h")
# SOCKS gives a user name and a password one byte each for their length.
_LONGEST_SOCKS_CREDENTIAL = 255


def proxy_for(url: httpx.URL) -> httpx.URL | None:
    """The proxy's address, or None for a direct connection. It may hold a password, so never show it."""
    proxies = getproxies()
    kind = url.scheme if url.scheme in proxies else "all"
    if kind not in proxies or _is_exempt(url, proxies.get("no", "")):
        return None
    if proxy := _parsed(proxies[kind].strip()):
        return proxy
    raise ServiceError(
        f"was not asked, because the proxy's address is not valid; set {kind.upper()}_PROXY to "
        "http://HOST:PORT or socks5://HOST:PORT, and percent-encode any user name and password"
    )


def is_socks(proxy: httpx.URL) -> bool:
    return proxy.scheme.startswith("socks")


def _is_exempt(url: httpx.URL, no_proxy: str) -> bool:
    host = url.raw_host.decode()
    port = url.port or (443 if url.scheme == "https" else 80)
    # The standard library knows names and ports, but no patterns and no ranges of addresses.
    entries = (entry.strip().lower() for entry in no_proxy.split(","))
    return any(fnmatchcase(host, entry) or _in_range(host, entry) for entry in entries) or bool(
        proxy_bypass(f"[{host}]:{port}" if ":" in host else f"{host}:{port}")
    )


def _in_range(host: str, entry: str) -> bool:
    try:
        return ip_address(host) in ip_network(entry, strict=False)
    except ValueError:
        return False


def _parsed(text: str) -> httpx.URL | None:
    try:
        proxy = httpx.URL(text if "://" in text else f"http://{text}")
        usable = proxy.scheme in _SCHEMES and proxy.host and 0 <= (proxy.port or 0) <= 65535
    except (httpx.InvalidURL, UnicodeError):
        return None
    # A bare "/", "?" or "#" in a password ends the address early, and the user name would be the host.
    cut_short = "@" in text and not proxy.userinfo
    longest = max(len(proxy.username.encode()), len(proxy.password.encode()))
    too_long = is_socks(proxy) and longest > _LONGEST_SOCKS_CREDENTIAL
    return proxy if usable and not cut_short and not too_long else None
