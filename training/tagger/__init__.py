"""Builds the tagger that finds effects, their roles and their drugs. docs/reader.md has its model card."""

from pathlib import Path


def build(data: Path, out: Path) -> None:
    """Train on the corpora under `data` and the written texts, and put the model's files in `out`."""
    # Imported here so that the package can be named without PyTorch.
    from training.tagger.recipe import Recipe, train

    train(data, out, Recipe())
