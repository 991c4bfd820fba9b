"""The keypoint network in PyTorch: the first three stages of ResNet-18, and a heatmap for each point."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from recovery_engine.perception.keypoints import CROP, ERROR_UNIT
from recovery_engine.research.training.keypoints.augmentation import Crop
from recovery_engine.research.training.progress import Progress
from recovery_engine.research.training.resnet import ResNetStages
from recovery_engine.research.training.torch_networks import save_onnx

_WIDTH, _CELLS = 112, CROP // 8


class KeypointNetwork(ResNetStages):
    def __init__(self, n_points: int) -> None:
        super().__init__()
        self.fine, self.coarse = nn.Conv2d(128, _WIDTH, 1), nn.Conv2d(256, _WIDTH, 1)
        # A hidden point can be placed only by the whole head.
        self.whole = nn.Sequential(
            nn.Conv2d(256, 32, 1), nn.BatchNorm2d(32), nn.ReLU(),
            nn.Conv2d(32, 192, _CELLS // 2), nn.BatchNorm2d(192), nn.ReLU(),
        )  # fmt: skip
        self.context, self.correction = nn.Conv2d(192, _WIDTH, 1), nn.Conv2d(192, 4 * n_points, 1)
        self.place = nn.Parameter(torch.zeros(1, _WIDTH, _CELLS, _CELLS))
        self.merge = nn.Sequential(
            nn.BatchNorm2d(_WIDTH), nn.ReLU(),
            nn.Conv2d(_WIDTH, _WIDTH, 3, 1, 1, bias=False), nn.BatchNorm2d(_WIDTH), nn.ReLU(),
        )  # fmt: skip
        self.heatmaps = nn.Linear(_WIDTH, n_points)
        self.readout = nn.Parameter(torch.zeros(n_points, _WIDTH, 4))
        cells = (np.indices((_CELLS, _CELLS))[::-1].reshape(2, -1).T + 0.5) / _CELLS
        # Wider than the crop, since points lie beyond it.
        self.register_buffer("cells", torch.tensor(1.1 * cells - 0.05, dtype=torch.float32))
        self.register_buffer("units", torch.tensor([0.05, 0.05, 0.5, 1.0]))
        nn.init.zeros_(self.correction.weight)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        """Of pixels from -2 to 2, (b, n, 4): x, y, and the logs of the error and of visibility's odds."""
        *_, fine, coarse = self.stages(pixels)
        whole = self.whole(coarse)
        enlarged = functional.interpolate(self.coarse(coarse), scale_factor=2)
        # OpenCV cannot add arrays of different shapes to a convolution's output.
        context = self.context(whole).expand(-1, -1, _CELLS, _CELLS) + self.place
        features = self.merge(self.fine(fine) + enlarged + context)
        features = features.permute(0, 2, 3, 1).flatten(1, 2)
        attention = self.heatmaps(features).transpose(1, 2).softmax(2)
        own = ((attention @ features).transpose(0, 1) @ self.readout).transpose(0, 1)
        own = (own + self.correction(whole).reshape(own.shape)) * self.units
        return torch.cat([own[..., :2] + attention @ self.cells, own[..., 2:]], 2)

    def descend(self, batches: Iterator[list[Crop]], n_steps: int, rate: float, progress: Progress) -> None:
        self.to(memory_format=torch.channels_last).train()
        advance = progress("Learning keypoints", n_steps)
        optimiser = torch.optim.AdamW(self.parameters(), weight_decay=0.03, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser,
            rate,
            total_steps=n_steps,
            pct_start=0.04,
            anneal_strategy="linear",
            cycle_momentum=False,
        )
        for _, batch in zip(range(n_steps), batches, strict=False):
            pictures, points, visible, trust = (
                torch.from_numpy(np.stack(each)) for each in zip(*batch, strict=True)
            )
            optimiser.zero_grad()
            _loss(
                self(pictures.permute(0, 3, 1, 2) / 64 - 2), points.float(), visible.float(), trust.float()
            ).backward()
            nn.utils.clip_grad_norm_(self.parameters(), 5.0)
            optimiser.step()
            schedule.step()
            advance()

    def save(self, out: Path) -> None:
        save_onnx(self, (3, CROP, CROP), out)


def _loss(
    output: torch.Tensor, points: torch.Tensor, visible: torch.Tensor, trust: torch.Tensor
) -> torch.Tensor:
    """The likelihood of a 2D Laplace error, softened so that hard points are learnt too."""
    error, log_sigma = (output[..., :2] - points).norm(dim=2) / ERROR_UNIT, output[..., 2]
    placing = error * (-0.5 * log_sigma.detach()).exp() * (0.4 + 0.6 * visible)
    doubting = error.detach() * (-log_sigma).exp() + 2 * log_sigma
    seeing = functional.binary_cross_entropy_with_logits(output[..., 3], visible, reduction="none")
    has_no_face = (trust.sum(1, keepdim=True) == 0).float()
    return (trust * (placing + 0.15 * doubting.clamp(max=50)) + (trust + has_no_face) * 0.7 * seeing).mean()
