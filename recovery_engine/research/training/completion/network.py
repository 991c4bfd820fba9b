"""The completion network in PyTorch: a U-Net that also sees the whole face, and its mirror image."""

from itertools import pairwise

import torch
from torch import nn
from torch.nn import functional

from recovery_engine.representation.completion import N_LAYERS, SIDE
from recovery_engine.research.training.torch_networks import Conv, Residual

_WIDTHS = 32, 48, 96, 160
_CELLS, _SUMMARY = SIDE // 16, 16


class CompletionNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        half, quarter, eighth, coarse = _WIDTHS
        self.first = Conv(N_LAYERS, half, 4, 2)
        self.down = nn.ModuleList(
            nn.Sequential(Conv(n_in, n_out, 3, 2), nn.BatchNorm2d(n_out), nn.ReLU(True), Residual(n_out))
            for n_in, n_out in pairwise(_WIDTHS)
        )
        self.place = nn.Parameter(torch.zeros(1, quarter, SIDE // 4, SIDE // 4))
        self.mirror = Conv(eighth, eighth, 1, gain=0.3)
        self.summary, self.spread = Conv(coarse, _SUMMARY, 1), Conv(_SUMMARY, coarse, 1, gain=0.3)
        # Not as convolutions: PyTorch's are wrong in bfloat16 for a kernel of this size.
        self.whole = nn.Sequential(
            nn.Flatten(),
            nn.Linear(_SUMMARY * _CELLS**2, 256),
            nn.BatchNorm1d(256),
            nn.ReLU(),
            nn.Linear(256, _SUMMARY * _CELLS**2),
            nn.Unflatten(1, (_SUMMARY, _CELLS, _CELLS)),
        )
        self.middle = Residual(coarse)
        self.narrow = nn.ModuleList(Conv(n_in, n_out, 1, gain=0.5) for n_out, n_in in pairwise(_WIDTHS))
        self.up = nn.ModuleList(Residual(width, width != half) for width in _WIDTHS[:3])
        self.last = Conv(half, 12, gain=0)

    def forward(self, layers: torch.Tensor) -> torch.Tensor:
        """From `Measurements.network_input`, (b, 3, SIDE, SIDE): what to add to the picture."""
        half = self.first(layers)
        quarter = self.down[0](half) + self.place.to(half.dtype).contiguous(memory_format=torch.channels_last)
        eighth = self.down[1](quarter)
        eighth = eighth + self.mirror(eighth).flip(3)
        values = self.down[2](eighth)
        values = self.middle(values + self.spread(self.whole(self.summary(values))))
        for level, skip in ((2, eighth), (1, quarter), (0, half)):
            values = self.up[level](skip + functional.interpolate(self.narrow[level](values), scale_factor=2))
        return functional.pixel_shuffle(self.last(values) / 4, 2)
