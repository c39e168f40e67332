import ssl

import pytest
import trustme


@pytest.fixture
def authority(tmp_path):
    """A hospital's own certificate authority, which nothing trusts yet. Its root is in `file`."""

    class Authority:
        file = tmp_path / "root.pem"
        issuer = trustme.CA()

        def server(self, *names):
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self.issuer.issue_cert(*names).configure_cert(context)
            return context

    Authority.issuer.cert_pem.write_to_path(Authority.file)
    return Authority()
