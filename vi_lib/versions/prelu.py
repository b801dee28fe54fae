"""MOVE's activation, faster than PyTorch's on a CPU and equal to it."""

from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from vi_lib.versions.kernels import suits_kernels


class OneSlopePReLU(nn.PReLU):
    """``nn.PReLU()``, with both of its gradients found in one pass."""

    def forward(self, input: Tensor) -> Tensor:
        return _LeakyReLU.apply(input, self.weight) if suits_kernels(input) else super().forward(input)


class _LeakyReLU(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, slope: Tensor) -> Tensor:
        ctx.save_for_backward(x, slope)
        return F.leaky_relu(x, slope.item())

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor]:
        x, slope = ctx.saved_tensors
        # As x lies in memory, so that flattening copies nothing.
        order = np.argsort(x.stride())[::-1].tolist()
        inputs, upstream = (part.detach().permute(order).contiguous() for part in (x, grad))
        x_grad = torch.empty_like(inputs)
        flat = (part.view(-1).numpy() for part in (inputs, upstream, x_grad))
        slope_grad = _gradients(slope.detach().numpy()[0], *flat)
        return x_grad.permute(np.argsort(order).tolist()), slope.new_full((1,), slope_grad)


@numba.njit(cache=True, fastmath={"contract", "reassoc"})
def _gradients(slope: float, x: np.ndarray, upstream: np.ndarray, x_grad: np.ndarray) -> float:
    slope_grad: Any = 0.0
    for i in range(len(x)):
        value, grad = x[i], upstream[i]
        x_grad[i] = grad if value > 0 else slope * grad
        slope_grad += np.float32(0) if value > 0 else value * grad
    return slope_grad
