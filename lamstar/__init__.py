"""LAMSTAR, a classifier that can say which groups of features made a decision. It knows nothing of drugs."""

from lamstar.network import Lamstar
from lamstar.sections import Section

__all__ = ["Lamstar", "Section"]
