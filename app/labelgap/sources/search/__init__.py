"""Searches the literature and the web for documents about a drug. `table.py` lists the sources."""
