"""The MOVE network (Yesiler, Serrà and Gómez, 2020). Parameter names are those of the authors' release."""

from copy import deepcopy
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from vi_lib.versions.layers import PITCHES, best_key_response
from vi_lib.versions.pcp import DEFAULT_FRONT_END
from vi_lib.versions.pooling import Pooling, adaptive_attention
from vi_lib.versions.prelu import OneSlopePReLU
from vi_lib.versions.winograd import time_convolution

_WIDTH = 5
_SLOPE = 0.01


@dataclass(frozen=True)
class MoveConfig:
    """The network's shape. The defaults are the published ones, and each ablation changes one.

    Attributes
    ----------
    embedding_size
        The paper's d.
    channels, pooled_channels
        Outputs of the first four convolutions, and of the pooling.
    coarsening
        Input frames averaged into one. ``kernel_frames`` and ``dilations`` count these coarser frames.
    transposition_invariant
        Whether the first layer tries all 12 transpositions and keeps the best.
    front_end
        The model whose features the network is trained on.
    """

    embedding_size: int = 16_000
    channels: int = 256
    pooled_channels: int = 256
    coarsening: int = 1
    kernel_frames: int = 180
    dilations: tuple[int, int] = (20, 13)
    transposition_invariant: bool = True
    pooling: Pooling = adaptive_attention
    front_end: str = DEFAULT_FRONT_END

    def __post_init__(self) -> None:
        for name in ("embedding_size", "channels", "pooled_channels", "coarsening", "kernel_frames"):
            if getattr(self, name) < 1:
                raise ValueError(f"{name} must be at least 1, not {getattr(self, name)}")

    @property
    def receptive_field(self) -> int:
        """Input frames that one output frame sees."""
        return self.coarsening * (self.kernel_frames + (_WIDTH - 1) * (2 + sum(self.dilations)))


class Move(nn.Module):
    """crema-PCP ``(B, 12, T)`` to embeddings ``(B, d)``."""

    def __init__(self, config: MoveConfig | None = None) -> None:
        super().__init__()
        self.config = config = config or MoveConfig()
        width = config.channels
        # A pooling that is a module has weights to train, so each network gets its own copy.
        self.pooling = deepcopy(config.pooling)
        # Attention spends half of its input on weights, and is given twice the channels.
        halves = not isinstance(self.pooling, nn.Module) and _pooled_size(config.pooling, 2) == 1
        last_width = config.pooled_channels * (2 if halves else 1)
        self.conv1 = _conv(1, width, (PITCHES, config.kernel_frames))
        self.conv2 = _conv(width, width)
        self.conv3 = _conv(width, width, dilation=config.dilations[0])
        self.conv4 = _conv(width, width)
        self.conv5 = _conv(width, last_width, dilation=config.dilations[1])
        self.prelu1, self.prelu2, self.prelu3, self.prelu4, self.prelu5 = (
            OneSlopePReLU(init=_SLOPE) for _ in range(5)
        )
        self.autopool_p = nn.Parameter(torch.zeros(()))
        self.lin1 = nn.Linear(_pooled_size(config.pooling, last_width), config.embedding_size, bias=False)
        self.lin_bn = nn.BatchNorm1d(config.embedding_size, affine=False)

    def prepare(self, pcp: Tensor) -> Tensor:
        """Pad a short track with silence, as training patches are, and coarsen the frames."""
        if pcp.ndim != 3 or pcp.shape[1] != PITCHES:
            raise ValueError(f"MOVE takes crema-PCP of shape (batch, 12, frames), not {tuple(pcp.shape)}")
        if (missing := self.config.receptive_field - pcp.shape[-1]) > 0:
            pcp = F.pad(pcp, (0, missing))
        return F.avg_pool1d(pcp, self.config.coarsening)

    def patterns(self, pcp: Tensor) -> Tensor:
        """How well each of the first layer's filters fits at each time: ``(B, channels, 1, T')``."""
        pcp = self.prepare(pcp)
        if self.config.transposition_invariant:
            return best_key_response(pcp, self.conv1, self.prelu1)
        return self.prelu1(self.conv1(pcp[:, None]))

    def context(self, patterns: Tensor) -> Tensor:
        """The four convolutions over time, whose output ``(B, C, T'')`` is pooled."""
        h = self.prelu2(time_convolution(patterns, self.conv2))
        h = self.prelu3(time_convolution(h, self.conv3))
        h = self.prelu4(time_convolution(h, self.conv4))
        return self.prelu5(time_convolution(h, self.conv5)).squeeze(2)

    def summarise(self, pcp: Tensor) -> Tensor:
        """All that the network keeps of a track: ``(B, pooled_channels)``."""
        return self.pooling(self.context(self.patterns(pcp)), self.autopool_p)

    def project(self, summary: Tensor) -> Tensor:
        """The embedding of a summary."""
        return self.lin_bn(self.lin1(summary))

    def forward(self, pcp: Tensor) -> Tensor:
        return self.project(self.summarise(pcp))


def _pooled_size(pooling: Pooling, channels: int) -> int:
    return deepcopy(pooling)(torch.zeros(2, channels, 32), torch.zeros(())).shape[1]


def _conv(inputs: int, outputs: int, kernel: tuple[int, int] = (1, _WIDTH), dilation: int = 1) -> nn.Conv2d:
    conv = nn.Conv2d(inputs, outputs, kernel, dilation=(1, dilation))
    nn.init.kaiming_normal_(conv.weight, a=_SLOPE, mode="fan_in")
    return conv
