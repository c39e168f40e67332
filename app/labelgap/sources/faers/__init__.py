"""FAERS, the FDA's database of adverse event reports: its counts from openFDA, and its files."""
