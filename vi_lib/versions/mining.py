"""The triplet loss, and the ways to choose its triplets. Every song of a batch is an anchor.

A miner takes ``(N, N)`` distances, the masks of each anchor's positives and negatives, and a generator.
It returns the index of one positive and of one negative for each anchor.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Generator, Tensor

Mining = Callable[[Tensor, Tensor, Tensor, Generator], tuple[Tensor, Tensor]]


def embedding_distances(a: Tensor, b: Tensor) -> Tensor:
    """Squared Euclidean distance divided by d, from each row of ``a`` to each row of ``b``."""
    squares = a.square().sum(dim=1)[:, None] + b.square().sum(dim=1)
    return torch.addmm(squares, a, b.T, alpha=-2).clamp(min=0) / a.shape[1]


class _BatchDistances(torch.autograd.Function):
    """`embedding_distances` of a batch to itself, whose gradient is a single matrix product."""

    @staticmethod
    def forward(ctx: Any, embeddings: Tensor) -> Tensor:
        ctx.save_for_backward(embeddings)
        return embedding_distances(embeddings, embeddings)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        (embeddings,) = ctx.saved_tensors
        pull = (grad + grad.T) * (2 / embeddings.shape[1])
        return (pull.sum(dim=1).diag() - pull) @ embeddings


def hard_mining(
    distances: Tensor, positive: Tensor, negative: Tensor, rng: Generator
) -> tuple[Tensor, Tensor]:
    """The farthest positive and the nearest negative."""
    return distances.where(positive, -1).argmax(dim=1), distances.where(negative, torch.inf).argmin(dim=1)


def semi_hard_mining(
    distances: Tensor, positive: Tensor, negative: Tensor, rng: Generator
) -> tuple[Tensor, Tensor]:
    """A random positive, and a random negative that is no farther; any negative where there is none."""
    positives = _choose(positive, rng)
    closer = negative & (distances <= distances.gather(1, positives[:, None]))
    return positives, _choose(closer.where(closer.any(dim=1, keepdim=True), negative), rng)


def random_mining(
    distances: Tensor, positive: Tensor, negative: Tensor, rng: Generator
) -> tuple[Tensor, Tensor]:
    """A random positive and a random negative."""
    return _choose(positive, rng), _choose(negative, rng)


def _choose(allowed: Tensor, rng: Generator) -> Tensor:
    return torch.multinomial(allowed.float().cpu(), 1, generator=rng)[:, 0].to(allowed.device)


def triplet_loss(
    embeddings: Tensor, works: Tensor, rng: Generator, *, mining: Mining = hard_mining, margin: float = 1.0
) -> Tensor:
    """Mean over anchors of ``max(D(anchor, positive) - D(anchor, negative) + margin, 0)``."""
    negative = works[:, None] != works
    positive = ~negative & ~torch.eye(len(works), dtype=torch.bool, device=works.device)
    if not (positive.any(dim=1) & negative.any(dim=1)).all():
        raise ValueError("a batch needs at least two works, with two songs each")
    distances = _BatchDistances.apply(embeddings)
    positives, negatives = mining(distances.detach(), positive, negative, rng)
    anchors = torch.arange(len(works), device=works.device)
    return (distances[anchors, positives] - distances[anchors, negatives] + margin).relu().mean()
