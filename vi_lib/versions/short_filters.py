"""MOVE's first layer for filters of a few frames, where a matrix product beats the FFT.

Only the winning transposition has a gradient, so the backward pass does a twelfth of the work.
"""

from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor

_ROWS_AT_ONCE = 256  # their responses stay in the processor's cache


class WinningResponse(torch.autograd.Function):
    """Each filter's response at the transposition that a PReLU of ``slope`` ranks first.

    Takes ``(B, 12, T)``, which gets no gradient, and ``(C, 12, K)`` filters. Returns ``(B, T - K + 1, C)``.
    """

    @staticmethod
    def forward(ctx: Any, pcp: Tensor, weight: Tensor, bias: Tensor, slope: float) -> Tensor:
        channels, pitches, kernel = weight.shape
        windows = pcp.mT.contiguous().flatten(1).unfold(1, kernel * pitches, pitches)
        rows = windows.flatten(0, 1).contiguous()
        filters = weight.permute(2, 1, 0).flatten(0, 1)[_transposed(kernel, pitches).argsort().T].flatten(1)
        best, keys = rows.new_empty(len(rows), channels), torch.empty(len(rows), channels, dtype=torch.int32)
        for part, *out in zip(*(x.split(_ROWS_AT_ONCE) for x in (rows, best, keys)), strict=True):
            responses = (part @ filters).unflatten(1, (pitches, channels)).numpy()
            _choose(responses, bias.detach().numpy(), responses.dtype.type(slope), *(x.numpy() for x in out))
        ctx.save_for_backward(rows, keys)
        ctx.shape = weight.shape
        return best.unflatten(0, windows.shape[:2])

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor, Tensor, None]:
        (rows, keys), (channels, pitches, kernel) = ctx.saved_tensors, ctx.shape
        by_key, grad = rows.new_zeros(channels, pitches, kernel * pitches), grad.flatten(0, 1).contiguous()
        _collect(rows.numpy(), keys.numpy(), grad.detach().numpy(), by_key.numpy())
        weight_grad = by_key.gather(2, _transposed(kernel, pitches).expand_as(by_key)).sum(dim=1)
        return None, weight_grad.unflatten(1, (kernel, pitches)).mT, grad.sum(dim=0), None


def _transposed(kernel: int, pitches: int) -> Tensor:
    """For each key, the place in a flat ``(K, 12)`` window that each of a filter's weights meets."""
    key, frame, pitch = np.ogrid[:pitches, :kernel, :pitches]
    return torch.from_numpy((frame * pitches + (pitch + key) % pitches).reshape(pitches, -1))


@numba.njit(cache=True)
def _choose(
    responses: np.ndarray, bias: np.ndarray, slope: float, best: np.ndarray, keys: np.ndarray
) -> None:
    for row in range(len(responses)):
        for c in range(len(bias)):
            winner, first = responses[row, 0, c] + bias[c], np.int32(0)
            top = winner if winner > 0 else slope * winner
            for key in range(1, 12):
                response = responses[row, key, c] + bias[c]
                value = response if response > 0 else slope * response
                if value > top:
                    top, winner, first = value, response, np.int32(key)
            best[row, c], keys[row, c] = winner, first


@numba.njit(cache=True, fastmath={"contract"})
def _collect(rows: np.ndarray, keys: np.ndarray, grad: np.ndarray, by_key: np.ndarray) -> None:
    for row in range(len(rows)):
        for c in range(len(by_key)):
            key, share = keys[row, c], grad[row, c]
            for i in range(rows.shape[1]):
                by_key[c, key, i] += share * rows[row, i]
