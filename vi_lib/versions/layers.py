"""MOVE's first layer, faster than its plain form and equal to it."""

from collections.abc import Iterator

import torch
from scipy.fft import next_fast_len
from torch import Tensor, nn
from torch.nn import functional as F

from vi_lib.versions.kernels import suits_kernels
from vi_lib.versions.short_filters import WinningResponse

PITCHES = 12
_SHORT_FILTER = 24  # frames; the FFT is faster for longer ones
_CPU_CHUNK = 2**19  # responses computed at once, so that they stay in the processor's cache
_CPU_FILTERS = 64  # as many as fit one block in such a chunk
_GPU_CHUNK = 2**27


def stack_octave(pcp: Tensor) -> Tensor:
    """``(B, 12, T)`` to the paper's ``(B, 23, T)`` input, in which every transposition is a 12-row window."""
    return torch.cat([pcp, pcp[:, :-1]], dim=1)


def key_responses(pcp: Tensor, weight: Tensor) -> Iterator[Tensor]:
    """Correlate ``(B, 12, T)`` with ``(C, 1, 12, K)`` filters at all 12 transpositions, by FFT.

    The correlation is circular over pitch, so a 2D FFT does it, in blocks that overlap by ``K - 1`` frames.
    Yields ``(blocks, C, 12, frames)`` chunks, track by track; the last block of a track runs past its end.
    """
    channels, kernel = weight.shape[0], weight.shape[-1]
    outputs = pcp.shape[-1] - kernel + 1
    hop = min(outputs, max(512, 1 << (2 * kernel).bit_length()) - kernel + 1)  # powers of two are quickest
    blocks = -(-outputs // hop)
    size = (PITCHES, next_fast_len(hop + kernel - 1, real=True))
    padded = F.pad(pcp, (0, blocks * hop - outputs))
    spectra = torch.fft.rfft2(padded.unfold(2, hop + kernel - 1, hop).transpose(1, 2).flatten(0, 1), s=size)
    filters = torch.fft.rfft2(weight[:, 0], s=size).conj().resolve_conj()
    budget = _CPU_CHUNK if pcp.device.type == "cpu" else _GPU_CHUNK
    for chunk in spectra.split(max(1, budget // (channels * PITCHES * size[1]))):
        yield torch.fft.irfft2(chunk[:, None] * filters, s=size)[..., :hop]


def best_key_response(pcp: Tensor, conv: nn.Conv2d, prelu: nn.PReLU) -> Tensor:
    """``prelu(conv(stack_octave(pcp)))``, maximised over the transpositions: ``(B, C, 1, T - K + 1)``."""
    assert conv.bias is not None
    if suits_kernels(pcp) and conv.weight.shape[-1] <= _SHORT_FILTER and not pcp.requires_grad:
        winners = WinningResponse.apply(pcp, conv.weight.squeeze(1), conv.bias, prelu.weight.item())
        return prelu(winners).mT.unsqueeze(2)

    group = _CPU_FILTERS if pcp.device.type == "cpu" else conv.out_channels
    # While its slope is not negative a PReLU keeps order, and can wait until 11 of 12 values are gone.
    keeps_order = bool(prelu.weight >= 0)

    def best(weight: Tensor, bias: Tensor) -> Tensor:
        chunks = [
            prelu(_maximum(chunk) + bias) if keeps_order else _maximum(prelu(chunk + bias[..., None]))
            for chunk in key_responses(pcp, weight)
        ]
        return torch.cat(chunks).unflatten(0, (len(pcp), -1)).transpose(1, 2)

    groups = map(best, conv.weight.split(group), conv.bias[:, None].split(group))
    joined = torch.cat(list(groups), dim=1).flatten(2)
    return joined[:, :, None, : pcp.shape[-1] - conv.weight.shape[-1] + 1]


def _maximum(responses: Tensor) -> Tensor:
    # max() sends the gradient to one winner, as max pooling does; amax() is faster but keeps its input.
    return responses.max(dim=2).values if responses.requires_grad else responses.amax(dim=2)
