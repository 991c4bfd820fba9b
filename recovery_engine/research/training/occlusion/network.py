"""The occlusion network in PyTorch: the first three stages of ResNet-18, and a light decoder."""

import torch
from torch import nn
from torch.nn import functional

from recovery_engine.research.training.resnet import ResNetStages
from recovery_engine.research.training.torch_networks import Conv


class OcclusionNetwork(ResNetStages):
    def __init__(self) -> None:
        super().__init__()
        self.whole = Conv(256, 96, 1, gain=0.3)
        self.lateral = nn.ModuleList(
            Conv(n_in, n_out, 1, gain=0.3) for n_in, n_out in ((256, 96), (128, 64), (64, 32), (64, 16))
        )
        self.up = nn.ModuleList([Conv(96, 64), Conv(64, 32), Conv(32, 16), Conv(16, 16)])
        self.last = Conv(16, 4, gain=0.1)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        """Of pixels from -2 to 2, the logit that each is hidden."""
        *_, coarse = stages = self.stages(pixels)
        values = self.whole(coarse.mean((2, 3), keepdim=True)).expand(-1, -1, *coarse.shape[2:])
        for stage, lateral, up in zip(stages[::-1], self.lateral, self.up, strict=True):
            values = values if stage is coarse else functional.interpolate(values, scale_factor=2)
            values = up(functional.leaky_relu(lateral(stage) + values, 0.1))
        return functional.pixel_shuffle(self.last(functional.leaky_relu(values, 0.1)), 2)[:, 0] - 2
