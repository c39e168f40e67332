"""Cleans text, authors' names, dates and URLs before they are stored."""
