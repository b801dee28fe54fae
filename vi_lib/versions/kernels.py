"""When MOVE's layers may leave PyTorch's own operations for compiled loops."""

import torch
from torch import Tensor


def suits_kernels(x: Tensor) -> bool:
    """Whether a tensor is on the CPU, in full precision."""
    return (
        x.device.type == "cpu"
        and x.dtype in (torch.float32, torch.float64)
        and not torch.is_autocast_enabled("cpu")
    )
