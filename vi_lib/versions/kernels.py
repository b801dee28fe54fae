"""When MOVE may leave PyTorch's usual operations for faster ones."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor


def suits_kernels(x: Tensor) -> bool:
    """Whether a tensor is on the CPU, in full precision."""
    return (
        x.device.type == "cpu"
        and x.dtype in (torch.float32, torch.float64)
        and not torch.is_autocast_enabled("cpu")
    )


@contextmanager
def wide_products() -> Iterator[None]:
    """Hand the CPU's matrix products to oneDNN, which uses AVX-512 on AMD's processors where MKL does not.

    PyTorch does so only when it may round to bfloat16. Without AMX, oneDNN keeps full precision all the same.
    """
    matmul = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    before = matmul.fp32_precision
    if torch.backends.cpu.get_cpu_capability() == "AVX512" and not torch.cpu._is_amx_tile_supported():
        matmul.fp32_precision = "bf16"
    try:
        yield
    finally:
        matmul.fp32_precision = before
