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

_PRETRAINED = "timm/resnet18.a1_in1k"
_WIDTH, _CELLS = 112, CROP // 8


class _Block(nn.Module):
    def __init__(self, n_in: int, n_out: int) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(n_in, n_out, 3, n_out // n_in, 1, bias=False), nn.BatchNorm2d(n_out)
        self.conv2, self.bn2 = nn.Conv2d(n_out, n_out, 3, 1, 1, bias=False), nn.BatchNorm2d(n_out)
        halving = nn.Conv2d(n_in, n_out, 1, 2, bias=False), nn.BatchNorm2d(n_out)
        self.downsample = nn.Sequential(*halving[: 2 * (n_in != n_out)])

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        inner = self.bn2(self.conv2(self.bn1(self.conv1(values)).relu_()))
        return (inner + self.downsample(values)).relu_()


class KeypointNetwork(nn.Module):
    def __init__(self, n_points: int) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        self.layer1, self.layer2, self.layer3 = (
            nn.Sequential(_Block(n_in, n_out), _Block(n_out, n_out))
            for n_in, n_out in ((64, 64), (64, 128), (128, 256))
        )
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

    def load_pretrained(self) -> None:
        from huggingface_hub import hf_hub_download
        from safetensors.torch import load_file

        self.load_state_dict(load_file(hf_hub_download(_PRETRAINED, "model.safetensors")), strict=False)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        """Of pixels from -2 to 2, (b, n, 4): x, y, and the logs of the error and of visibility's odds."""
        with torch.no_grad():  # the first stage stays as it was learnt from ImageNet
            early = self.layer1(functional.max_pool2d(self.bn1(self.conv1(pixels)), 3, 2, 1).relu_())
        fine = self.layer2(early)
        coarse = self.layer3(fine)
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
        for frozen in (self.bn1, self.layer1):
            frozen.eval()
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
        """As ONNX, with its large arrays at half precision."""
        import onnx

        torch.onnx.export(self.eval(), (torch.zeros(1, 3, CROP, CROP),), out, dynamo=False)
        model = onnx.load(out)
        for array in model.graph.initializer:
            values = onnx.numpy_helper.to_array(array)
            if values.size > 10_000:
                cast = onnx.helper.make_node("Cast", [f"{array.name}/half"], [array.name], to=array.data_type)
                array.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), cast.input[0]))
                model.graph.node.insert(0, cast)
        onnx.save(model, out)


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
