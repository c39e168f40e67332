"""The pretrained encoder that the tagger starts from."""

import torch
from torch import nn
from transformers import AutoModel, AutoTokenizer

from labelgap_training.tagger.network import FIRST_READER, HEAD_SIZE, WIDTH, Layer, Shape, Tagger

BASE = "sentence-transformers/all-MiniLM-L6-v2"


def vocabulary() -> list[str]:
    numbers = AutoTokenizer.from_pretrained(BASE).get_vocab()
    return sorted(numbers, key=numbers.__getitem__)


def pretrained(shape: Shape = FIRST_READER, name: str = BASE) -> Tagger:
    """The base encoder with an untrained head."""
    base = AutoModel.from_pretrained(name)
    embeddings = base.embeddings
    layers = [layer_of(layer) for layer in base.encoder.layer]
    tagger = Tagger(embeddings.word_embeddings.weight.detach(), layers, shape)
    tagger.positions.data = (
        embeddings.position_embeddings.weight.data[: shape.positions]
        + embeddings.token_type_embeddings.weight.data[0]
    )
    tagger.norm = embeddings.LayerNorm
    return tagger


def layer_of(source: nn.Module) -> Layer:
    weights = source.state_dict()
    layer = Layer(WIDTH // HEAD_SIZE, len(weights["intermediate.dense.bias"]))
    origins = {
        "attend": [f"attention.self.{part}" for part in ("query", "key", "value")],
        "merge": ["attention.output.dense"],
        "first_norm": ["attention.output.LayerNorm"],
        "widen": ["intermediate.dense"],
        "narrow": ["output.dense"],
        "second_norm": ["output.LayerNorm"],
    }
    layer.load_state_dict(
        {
            f"{name}.{kind}": torch.cat([weights[f"{part}.{kind}"] for part in parts])
            for name, parts in origins.items()
            for kind in ("weight", "bias")
        }
    )
    return layer
