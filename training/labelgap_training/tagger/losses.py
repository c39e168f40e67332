"""How wrong a tagger is. What a corpus did not annotate is left open, not taught as absent."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from labelgap.core.mention import Role
from labelgap.reading.tagger import tags
from labelgap.reading.tagger.links import placements
from labelgap.reading.tagger.windows import Span
from labelgap_training.tagger.batches import Batch, Laid
from labelgap_training.tagger.examples import Source

# How sure it is that an unmarked word names no effect at all. Every source marks the adverse ones.
_COMPLETE = {Source.WRITTEN: 1.0, Source.BC5CDR: 0.5, Source.PSYTAR: 0.1, Source.PHEE: 0.15}
_ALL_NAMES_MARKED = {Source.WRITTEN, Source.BC5CDR}
# BC5CDR's roles are inferred from whole abstracts, so they are often wrong for one mention.
_ROLE_TRUST = {Source.WRITTEN: 2.5, Source.BC5CDR: 1.2, Source.PSYTAR: 2.0, Source.PHEE: 2.0}
_ADVERSE = tags.ROLES.index(Role.ADVERSE)
_IMPOSSIBLE = -1e4


def label_loss(batch: Batch, words: Tensor) -> Tensor:
    """The loss against the labels, per word of the batch."""
    texts = torch.split(words, [len(one.layout.starts) for one in batch.laid])
    parts = [part for one, scores in zip(batch.laid, texts, strict=True) for part in _losses(one, scores)]
    return torch.stack(parts).sum() / len(words)


def imitation_loss(words: Tensor, taught: Tensor) -> Tensor:
    """The loss against a teacher's scores for the same words."""
    inside = 1 - taught[:, tags.EFFECT].softmax(1)[:, tags.OUTSIDE]
    effect, name, role = (
        functional.cross_entropy(words[:, columns], taught[:, columns].softmax(1), reduction="none")
        for columns in (tags.EFFECT, tags.NAME, tags.ROLE)
    )
    return (effect + name + role * (inside + 0.05)).mean()


def _losses(laid: Laid, words: Tensor) -> Iterator[Tensor]:
    yield _effect_loss(laid, words)
    yield _name_loss(laid, words)
    yield -_any_of(
        words[:, tags.REPORTER].mean(0), torch.tensor([r in laid.example.reporters for r in tags.REPORTERS])
    )
    if laid.effects:
        effects = _pooled(words, laid.effects)
        yield _role_loss(laid, words)
        yield _flag_loss(effects[:, tags.WITHDRAWAL], [effect.withdrawal for effect in laid.example.effects])
        yield _flag_loss(effects[:, tags.HEARSAY], [effect.hearsay for effect in laid.example.effects])
        if laid.names:
            yield _link_loss(laid, effects, _pooled(words, laid.names))


def _effect_loss(laid: Laid, words: Tensor) -> Tensor:
    wanted = _tags(laid.effects, len(words))
    logs = words[:, tags.EFFECT].log_softmax(1)
    exact = -logs.gather(1, wanted[:, None])[:, 0]
    adverse = (1 - logs[:, tags.OUTSIDE].exp()) * words[:, tags.ROLE].detach().softmax(1)[:, _ADVERSE]
    complete = _COMPLETE[laid.example.source]
    unmarked = complete * exact - (1 - complete) * torch.log(1 + 1e-6 - adverse)
    sure = _tags([laid.layout.words(*span) for span in laid.example.unsure], len(words)) == tags.OUTSIDE
    return torch.where(wanted == tags.OUTSIDE, unmarked * sure, exact).sum()


def _name_loss(laid: Laid, words: Tensor) -> Tensor:
    wanted = _tags(laid.names, len(words))
    losses = functional.cross_entropy(words[:, tags.NAME], wanted, reduction="none")
    if laid.example.source in _ALL_NAMES_MARKED:
        return losses.sum()
    # A word that the vocabulary holds whole is seldom a drug's name; a rarer one may be an unmarked name.
    common = torch.tensor(laid.layout.piece_count == 1)
    return (losses * torch.where((wanted != tags.OUTSIDE) | common, 1, 0.15)).sum()


def _role_loss(laid: Laid, words: Tensor) -> Tensor:
    """Each word of a span must know the role, so that a span cut short still gets it right."""
    allowed = torch.tensor([[role in effect.roles for role in tags.ROLES] for effect in laid.example.effects])
    by_word = -_any_of(words[None, :, tags.ROLE], allowed[:, None, :])
    return (by_word * _shares(laid.effects, len(words))).sum() * _ROLE_TRUST[laid.example.source]


def _flag_loss(odds: Tensor, flags: Sequence[bool | None]) -> Tensor:
    wanted = torch.tensor([float(bool(flag)) for flag in flags])
    known = torch.tensor([float(flag is not None) for flag in flags])
    return functional.binary_cross_entropy_with_logits(odds, wanted, known, reduction="sum")


def _link_loss(laid: Laid, effects: Tensor, names: Tensor) -> Tensor:
    """The same sums as `labelgap.reading.tagger.links`, with gradients."""
    example = laid.example
    placed = torch.tensor(placements(laid.effects, laid.names, laid.layout.sentence)) + tags.MATCH
    seeks, offers = effects[:, tags.SEEKS], names[:, tags.OFFERS]
    odds = seeks[:, : tags.MATCH] @ offers[:, : tags.MATCH].T / tags.MATCH**0.5
    odds = odds + seeks.gather(1, placed) + offers.gather(1, placed.T).T
    odds = torch.cat([odds, effects[:, tags.OWN, None]], dim=1)
    owners = [*(name.drug for name in example.names), example.drug]
    drugs = sorted(set(filter(None, owners)))
    owns = torch.tensor([[owner == drug for owner in owners] for drug in drugs])
    by_drug = odds[:, None, :].masked_fill(~owns, _IMPOSSIBLE).logsumexp(2)
    wanted = torch.tensor([[float(drug in (e.drugs or ())) for drug in drugs] for e in example.effects])
    weights = torch.tensor([float(effect.drugs is not None) for effect in example.effects])
    if example.source is Source.BC5CDR:
        # A disease that no chemical caused may be what one treats: its link counts only if it looks adverse.
        adverse = effects[:, tags.ROLE].detach().softmax(1)[:, _ADVERSE]
        weights = torch.where(wanted.any(1), 1, adverse)
    return functional.binary_cross_entropy_with_logits(by_drug, wanted, weights[:, None], reduction="sum")


def _any_of(scores: Tensor, allowed: Tensor) -> Tensor:
    """The log probability that the answer is one of those allowed."""
    return scores.log_softmax(-1).masked_fill(~allowed, _IMPOSSIBLE).logsumexp(-1)


def _pooled(words: Tensor, spans: Sequence[Span]) -> Tensor:
    return _shares(spans, len(words)) @ words


def _shares(spans: Sequence[Span], count: int) -> Tensor:
    """For each span, the share of it that each word is."""
    shares = np.zeros((len(spans), count), dtype=np.float32)
    for row, (first, after) in enumerate(spans):
        shares[row, first:after] = 1 / max(1, after - first)
    return torch.tensor(shares)


def _tags(spans: Sequence[Span], count: int) -> Tensor:
    wanted = np.full(count, tags.OUTSIDE)
    for first, after in spans:
        wanted[first:after] = tags.INSIDE
        wanted[first : min(first + 1, after)] = tags.BEGIN
    return torch.tensor(wanted)
