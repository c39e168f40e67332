"""Tune the encoder that maps unfamiliar wordings to effects."""
