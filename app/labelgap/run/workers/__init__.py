"""Spreading the reading of many texts over processes or a cluster."""
