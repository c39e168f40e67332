import ssl

import pytest
import truststore

from labelgap.core.errors import ServiceError
from labelgap.sources.net import certificates
from tests.servers import Site, html_page
from tests.sources.online import fetched, run


@pytest.fixture(autouse=True)
def fresh_store():
    certificates._trusting.cache_clear()


@pytest.fixture
def site(authority):
    with Site({"/": html_page("Page", "Zorva gave me hiccups.")}, tls=authority.server("127.0.0.1")) as site:
        yield site


def status(site):
    return run(lambda network: network.service("test").get(site.url)).status


def system_bundle(monkeypatch, file):
    paths = ssl.get_default_verify_paths()._replace(openssl_cafile=str(file))
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: paths)


def test_an_unknown_authority_is_refused_and_the_fix_is_named(site):
    with pytest.raises(ServiceError, match=r"certificate is not trusted.*SSL_CERT_FILE"):
        status(site)
    assert "SSL_CERT_FILE" in fetched(site.url).reason
    assert site.requests == []


def test_the_systems_authorities_are_trusted(monkeypatch, authority, site):
    system_bundle(monkeypatch, authority.file)
    assert (status(site), fetched(site.url).status) == (200, "ok")


def test_without_a_bundle_the_system_is_asked_through_truststore(monkeypatch, authority, site, tmp_path):
    system_bundle(monkeypatch, tmp_path / "none.pem")
    assert type(certificates.tls_context()) is truststore.SSLContext
    with pytest.raises(ServiceError, match="SSL_CERT_FILE"):
        status(site)
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))
    assert status(site) == 200


def test_a_named_file_adds_to_the_systems_authorities(monkeypatch, authority, site, tmp_path):
    other = type(authority.issuer)()
    other.cert_pem.write_to_path(tmp_path / "other.pem")
    for system, named in ("root.pem", "other.pem"), ("other.pem", "root.pem"):
        system_bundle(monkeypatch, tmp_path / system)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / named))
        assert status(site) == 200


@pytest.mark.parametrize("content", [None, b"", b"not a certificate"])
def test_a_wrong_file_is_named(monkeypatch, site, tmp_path, content):
    if content is not None:
        (tmp_path / "wrong.pem").write_bytes(content)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "wrong.pem"))
    with pytest.raises(ServiceError, match="SSL_CERT_FILE does not name"):
        status(site)
