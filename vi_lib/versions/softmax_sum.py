"""The weighted sum behind attention and auto-pool, in a few passes over the features on a CPU."""

from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor


class SoftmaxSum(torch.autograd.Function):
    """Sum the last ``size`` channels over time, weighted by a softmax of ``alpha`` times the first.

    Takes contiguous ``(B, T, C)`` and returns ``(B, size)``.
    """

    @staticmethod
    def forward(ctx: Any, features: Tensor, alpha: Tensor, size: int) -> Tensor:
        features, scale = features.detach(), alpha.detach().to(features.dtype).numpy()[()]
        weights = features.new_empty(*features.shape[:2], size)
        pooled, totals = features.new_zeros(2, len(features), size)
        _exponents(features.numpy(), scale, weights.numpy())
        _sums(features.numpy(), weights.exp_().numpy(), pooled.numpy(), totals.numpy())
        pooled = pooled / totals
        ctx.save_for_backward(features, weights, pooled, totals)
        ctx.scale = scale
        return pooled

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, None]:
        features, weights, pooled, totals = ctx.saved_tensors
        features_grad, alpha_grad = torch.empty_like(features), torch.zeros_like(pooled)
        parts = (features, weights, pooled, (grad / totals).contiguous(), features_grad, alpha_grad)
        _gradients(ctx.scale, *(part.detach().numpy() for part in parts))
        return features_grad, alpha_grad.sum(), None


@numba.njit(cache=True)
def _exponents(features: np.ndarray, alpha: Any, out: np.ndarray) -> None:
    """The scaled scores, less the largest of each channel, so that no exponential overflows."""
    tracks, frames, size = out.shape
    for b in range(tracks):
        top = np.full(size, -np.inf, out.dtype)
        for t in range(frames):
            for c in range(size):
                top[c] = max(top[c], alpha * features[b, t, c])
        for t in range(frames):
            for c in range(size):
                out[b, t, c] = alpha * features[b, t, c] - top[c]


@numba.njit(cache=True, fastmath={"contract"})
def _sums(features: np.ndarray, weights: np.ndarray, pooled: np.ndarray, totals: np.ndarray) -> None:
    tracks, frames, size = weights.shape
    for b in range(tracks):
        for t in range(frames):
            values = features[b, t, -size:]
            for c in range(size):
                totals[b, c] += weights[b, t, c]
                pooled[b, c] += weights[b, t, c] * values[c]


@numba.njit(cache=True, fastmath={"contract"})
def _gradients(
    alpha: float,
    features: np.ndarray,
    weights: np.ndarray,
    pooled: np.ndarray,
    grad: np.ndarray,
    features_grad: np.ndarray,
    alpha_grad: np.ndarray,
) -> None:
    tracks, frames, size = weights.shape
    for b in range(tracks):
        for t in range(frames):
            values, out = features[b, t, -size:], features_grad[b, t]
            out[size:] = 0
            for c in range(size):
                exponent_grad = grad[b, c] * weights[b, t, c] * (values[c] - pooled[b, c])
                alpha_grad[b, c] += exponent_grad * features[b, t, c]
                out[c] = alpha * exponent_grad
            values_grad = out[-size:]
            for c in range(size):
                values_grad[c] += grad[b, c] * weights[b, t, c]
