"""MOVE's convolutions over time by Winograd's minimal filtering (Lavin and Gray, 2016).

Four outputs of a five-tap filter take 8 products in place of 20: evaluate the filter and a tile of eight
frames at 8 points, multiply there, and interpolate. Between channels, each product is a matrix product.
"""

from functools import cache
from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor, nn

from vi_lib.versions.kernels import suits_kernels

_TAPS, _STEP, _TILE = 5, 4, 8
_POINTS = (0, 1, -1, 2, -2, 0.5, -0.5)  # and infinity
_FEWEST_CHANNELS = 128  # with fewer, the transforms cost what the products save
_FRAMES_AT_ONCE = 1024  # of short tracks, so that their products stay in the processor's cache


def time_convolution(x: Tensor, conv: nn.Conv2d) -> Tensor:
    """``conv(x)`` for ``(B, C, 1, T)`` and a dilated ``(1, 5)`` kernel, in whichever form is faster."""
    if not suits_kernels(x) or min(conv.in_channels, conv.out_channels) < _FEWEST_CHANNELS:
        return conv(x)
    y = _Winograd.apply(x.squeeze(2).mT.contiguous(), conv.weight.squeeze(2), conv.bias, conv.dilation[1])
    return y.mT.unsqueeze(2)


class _Winograd(torch.autograd.Function):
    """``(B, T, C)`` to ``(B, T - 4 * dilation, O)``."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor, dilation: int) -> Tensor:
        ctx.save_for_backward(x, weight)
        of_filter, of_tile, of_outputs = _transforms(x.dtype)
        filters = torch.tensordot(of_filter, weight.permute(2, 1, 0), 1)
        y = x.new_empty(len(x), x.shape[1] - _STEP * dilation, len(weight))
        ctx.tiling = tiling = _Tiling(y.shape[1], dilation)
        for tracks, out in tiling.groups(x, y):
            tiling.add(tiling.evaluate(tracks, of_tile) @ filters, of_outputs, out.copy_(bias))
        return y

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        (x, weight), tiling = ctx.saved_tensors, ctx.tiling
        of_filter, of_tile, of_outputs = _transforms(x.dtype)
        filters = torch.tensordot(of_filter, weight.permute(2, 0, 1), 1)
        x_grad, filter_grad = torch.zeros_like(x), x.new_zeros(filters.mT.shape)
        for tracks, upstream, out in tiling.groups(x, grad.contiguous(), x_grad):
            product_grad = tiling.evaluate(upstream, of_outputs)
            filter_grad.baddbmm_(tiling.evaluate(tracks, of_tile).mT, product_grad)
            tiling.add(product_grad @ filters, of_tile, out)
        return x_grad, torch.tensordot(of_filter.T, filter_grad, 1).permute(2, 1, 0), grad.sum((0, 1)), None


class _Tiling:
    """The tiles that cover a track's outputs. The frames of a tile lie ``dilation`` apart."""

    def __init__(self, outputs: int, dilation: int) -> None:
        frames = np.arange(outputs)
        self.starts, self.dilation = frames[frames // dilation % _STEP == 0], dilation
        self.tracks_at_once = max(1, _FRAMES_AT_ONCE // outputs)

    def groups(self, *batches: Tensor) -> "zip[tuple[Tensor, ...]]":
        return zip(*(batch.detach().split(self.tracks_at_once) for batch in batches), strict=True)

    def evaluate(self, tracks: Tensor, matrix: Tensor) -> Tensor:
        """``(B, T, C)`` to ``(8, B * tiles, C)``: `matrix` times the first frames of each tile."""
        points = tracks.new_empty(_TILE, len(tracks) * len(self.starts), tracks.shape[2])
        _evaluate(tracks.numpy(), tuple(matrix.T.numpy()), self.starts, self.dilation, points.numpy())
        return points

    def add(self, points: Tensor, matrix: Tensor, tracks: Tensor) -> None:
        """Add the transpose of `evaluate` to `tracks`."""
        _add(points.numpy(), matrix.numpy(), self.starts, self.dilation, tracks.numpy())


@numba.njit(cache=True, fastmath={"contract", "reassoc"})
def _evaluate(
    tracks: np.ndarray, columns: tuple[np.ndarray, ...], starts: np.ndarray, dilation: int, points: np.ndarray
) -> None:
    # A tuple's length is known to the compiler, which can then unroll the sum and vectorise the channels.
    frames = np.empty((len(columns), tracks.shape[2]), tracks.dtype)
    weights = np.empty(len(columns), tracks.dtype)
    for b, track in enumerate(tracks):
        for tile, start in enumerate(starts):
            for i in range(len(columns)):
                t, frame = start + i * dilation, frames[i]
                for c in range(len(frame)):
                    frame[c] = track[t, c] if t < len(track) else 0
            for p in range(_TILE):
                for i in range(len(columns)):
                    weights[i] = columns[i][p]
                out = points[p, b * len(starts) + tile]
                for c in range(len(out)):
                    total = weights[0] * frames[0, c]
                    for i in range(1, len(columns)):
                        total += weights[i] * frames[i, c]
                    out[c] = total


@numba.njit(cache=True, fastmath={"contract", "reassoc"})
def _add(
    points: np.ndarray, matrix: np.ndarray, starts: np.ndarray, dilation: int, tracks: np.ndarray
) -> None:
    for b in range(len(tracks)):
        for tile in range(len(starts)):
            start, row = starts[tile], b * len(starts) + tile
            for i in range(matrix.shape[1]):
                t = start + i * dilation
                if t < tracks.shape[1]:
                    out = tracks[b, t]
                    for c in range(len(out)):
                        total = out[c]
                        for p in range(_TILE):
                            total += matrix[p, i] * points[p, row, c]
                        out[c] = total


@cache
def _transforms(dtype: torch.dtype) -> tuple[Tensor, Tensor, Tensor]:
    """The matrices G (8, 5), B (8, 8) and A (8, 4) of ``outputs = A^T (G filter * B tile)``."""

    def powers(count: int) -> np.ndarray:
        return np.vstack([np.vander(_POINTS, count, increasing=True), np.eye(count)[-1]])

    matrices = powers(_TAPS), np.linalg.inv(powers(_TILE)).T, powers(_STEP)
    of_filter, of_tile, of_outputs = (torch.tensor(matrix, dtype=dtype).contiguous() for matrix in matrices)
    return of_filter, of_tile, of_outputs
