"""Ways to summarise a track of any length in one vector.

Each takes features ``(B, C, T)`` and a learnt scalar ``alpha``, and returns ``(B, C)``, or ``(B, C / 2)``
when half of the channels only steer the attention.
"""

from collections.abc import Callable

from torch import Tensor

from vi_lib.versions.kernels import suits_kernels
from vi_lib.versions.softmax_sum import SoftmaxSum

Pooling = Callable[[Tensor, Tensor], Tensor]


def attention_weights(scores: Tensor, alpha: Tensor | float) -> Tensor:
    """Softmax over time: flat at ``alpha = 0``, and sharper as it grows."""
    return (alpha * scores).softmax(dim=-1)


def adaptive_attention(features: Tensor, alpha: Tensor) -> Tensor:
    """MOVE's pooling: the first half of the channels says when to listen to the second."""
    return _attend(features, alpha, features.shape[1] // 2)


def plain_attention(features: Tensor, alpha: Tensor) -> Tensor:
    """The same attention with ``alpha`` fixed at 1."""
    return adaptive_attention(features, alpha.new_ones(()))


def auto_pool(features: Tensor, alpha: Tensor) -> Tensor:
    """Each channel weights itself, between the mean and the maximum (McFee, Salamon and Bello, 2018)."""
    return _attend(features, alpha, features.shape[1])


def max_pool(features: Tensor, alpha: Tensor) -> Tensor:
    """The largest value of each channel."""
    return features.max(dim=-1).values


def mean_pool(features: Tensor, alpha: Tensor) -> Tensor:
    """The mean of each channel."""
    return features.mean(dim=-1)


def _attend(features: Tensor, alpha: Tensor, size: int) -> Tensor:
    """The first ``size`` channels weight the last ``size``."""
    if suits_kernels(features):
        return SoftmaxSum.apply(features.mT.contiguous(), alpha, size)
    return (attention_weights(features[:, :size], alpha) * features[:, -size:]).sum(dim=-1)


POOLINGS = {f.__name__: f for f in (adaptive_attention, plain_attention, auto_pool, max_pool, mean_pool)}
