"""HTTP: `http.py` calls the services that the operator set up, and `fetcher.py` follows untrusted links."""
