"""The LAMSTAR network: arrays in, decisions out."""

from lamstar.network import Lamstar
from lamstar.sections import Section

__all__ = ["Lamstar", "Section"]
