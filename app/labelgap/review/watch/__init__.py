"""Watching drugs: repeated searches, and the inbox of what changed."""
