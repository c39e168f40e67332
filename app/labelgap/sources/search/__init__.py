"""Searching the literature and the web for documents about a drug."""
