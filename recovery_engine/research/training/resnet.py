"""The first three stages of ResNet-18, from which the keypoint and occlusion networks start."""

import torch
from torch import nn
from torch.nn import functional

_PRETRAINED = "timm/resnet18.a1_in1k"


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


class ResNetStages(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        self.layer1, self.layer2, self.layer3 = (
            nn.Sequential(_Block(n_in, n_out), _Block(n_out, n_out))
            for n_in, n_out in ((64, 64), (64, 128), (128, 256))
        )

    def load_pretrained(self) -> None:
        from huggingface_hub import hf_hub_download
        from safetensors.torch import load_file

        self.load_state_dict(load_file(hf_hub_download(_PRETRAINED, "model.safetensors")), strict=False)

    def stages(self, pixels: torch.Tensor) -> list[torch.Tensor]:
        """At a half, a quarter, an eighth and a sixteenth of the size."""
        with torch.no_grad():  # the first stage stays as it was learnt from ImageNet
            half = self.bn1.eval()(self.conv1(pixels)).relu_()
            quarter = self.layer1.eval()(functional.max_pool2d(half, 3, 2, 1))
        eighth = self.layer2(quarter)
        return [half, quarter, eighth, self.layer3(eighth)]
