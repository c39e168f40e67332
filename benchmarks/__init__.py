"""Measurements of speed and quality. docs/evaluation.md has their figures."""
