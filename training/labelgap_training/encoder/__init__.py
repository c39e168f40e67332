"""Tune the encoder that maps unfamiliar wordings to effects."""

from labelgap_training.encoder.building import build

__all__ = ["build"]
