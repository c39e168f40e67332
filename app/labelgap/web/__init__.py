"""The workbench pages and the HTTP API."""
