"""Measurements of speed and quality. docs/speed.md lists those of speed."""
