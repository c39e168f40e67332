"""Which certificates a secure connection trusts."""

import os
import ssl
import sys
from functools import cache
from pathlib import Path

import truststore

from labelgap.core.errors import ServiceError


def tls_context() -> ssl.SSLContext:
    """Trusts the system's certificate store, and also what SSL_CERT_FILE and SSL_CERT_DIR name."""
    return _trusting(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@cache
def _trusting(file: str | None, folder: str | None) -> ssl.SSLContext:
    context = _system_store()
    if file or folder:
        try:
            context.load_verify_locations(file or None, folder or None)
        except OSError:
            raise ServiceError(
                "was not asked, because SSL_CERT_FILE does not name a readable file of PEM certificates"
            ) from None
    return context


def _system_store() -> ssl.SSLContext:
    bundle = Path(ssl.get_default_verify_paths().openssl_cafile)
    if sys.platform != "linux" or not bundle.is_file():
        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # truststore would parse this same file again for each connection, while all the others wait.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(bundle)
    return context
