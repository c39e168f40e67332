"""The pages and the HTTP API, one module for each part of the workbench."""
