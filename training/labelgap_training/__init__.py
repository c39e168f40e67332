"""Labelling, fitting and evaluation."""
