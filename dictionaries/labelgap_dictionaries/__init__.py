"""Drugs, effects, cues and page features as plain data files."""
