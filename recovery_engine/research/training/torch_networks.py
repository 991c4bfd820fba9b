"""The networks in PyTorch, which only developers need: the U-Net to learn, and SFace to learn through."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import nn

from recovery_engine.perception import unet
from recovery_engine.research.training.progress import Progress


class UNet(nn.Module):
    def __init__(self, n_channels: int) -> None:
        super().__init__()
        convolutions = [nn.Conv2d(n_in, n_out, 3, stride, 1) for n_in, n_out, stride in unet.LAYERS]
        self.last = nn.Conv2d(unet.LAYERS[-1][1], n_channels, 3, 1, 1)
        self.inner = nn.ModuleList(
            nn.Sequential(layer, nn.BatchNorm2d(layer.out_channels)) for layer in convolutions
        )

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        layers = [*self.inner, self.last]
        return unet.forward(
            pixels.contiguous(memory_format=torch.channels_last),
            lambda index, values: layers[index](values),
            nn.Upsample(scale_factor=2),
        )

    def descend(
        self, loss: Callable[[], torch.Tensor], n_steps: int, rate: float, title: str, progress: Progress
    ) -> None:
        advance = progress(title, n_steps)
        optimiser = torch.optim.AdamW(self.parameters(), weight_decay=0.05)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=n_steps, pct_start=0.1)
        for _ in range(n_steps):
            optimiser.zero_grad()
            loss().backward()
            optimiser.step()
            schedule.step()
            advance()

    def save(self, out: Path) -> None:
        fused = [*(nn.utils.fuse_conv_bn_eval(*pair) for pair in self.eval().inner), self.last]
        arrays = {
            f"{name}{index}": values.detach().numpy().astype(np.float16)
            for index, layer in enumerate(fused)
            for name, values in (("kernel", layer.weight), ("bias", layer.bias))
        }
        with out.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, **arrays)


def frozen_sface(path: Path) -> nn.Module:
    """SFace is a plain chain of layers. This takes RGB from 0 to 255, as its file does."""
    import onnx

    graph = onnx.load(path).graph
    known = {each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in graph.initializer}
    layers: list[nn.Module] = []
    for node in graph.node:
        given = [known.get(name, torch.empty(0)) for name in node.input]
        options = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
        if node.op_type == "DequantizeLinear":
            scale, zero = (
                each.repeat_interleave(options["block_size"], options["axis"])[..., : given[0].shape[-1]]
                for each in given[1:]
            )
            known[node.output[0]] = (given[0].float() - zero) * scale
        elif node.op_type == "Reshape":
            known[node.output[0]] = given[0].reshape(given[1].tolist())
        elif layer := _layer(node.op_type, given[1:], options):
            if isinstance(layer, nn.BatchNorm2d) and isinstance(layers[-1], nn.Conv2d):
                layer = nn.utils.fuse_conv_bn_eval(layers.pop(), layer)
            layers.append(layer)
    for index, layer in enumerate(layers):
        if getattr(layer, "stride", None) == (2, 2):
            # The same result, and PyTorch's backward pass is several times as quick.
            layer.stride, layers[index] = (1, 1), nn.Sequential(layer, nn.AvgPool2d(1, 2))
    return nn.Sequential(*layers).requires_grad_(False).to(memory_format=torch.channels_last)


def _layer(kind: str, values: list[torch.Tensor], options: dict) -> nn.Module | None:
    """None for what does nothing outside training."""
    match kind:
        case "Sub" | "Mul":
            layer = nn.Conv2d(3, 3, 1, groups=3)
            gain, bias = (1, -values[0]) if kind == "Sub" else (values[0], 0)
            values = [torch.ones(3, 1, 1, 1) * gain, torch.ones(3) * bias]
        case "Conv":
            n_out, n_in, side, _ = values[0].shape
            groups, stride, padding = options["group"], options["strides"], options["pads"][0]
            layer = nn.Conv2d(n_in * groups, n_out, side, stride, padding, groups=groups, bias=False)
        case "BatchNormalization":
            layer = nn.BatchNorm2d(len(values[0]), options["epsilon"])
        case "PRelu":
            layer = nn.PReLU(len(values[0]))
        case "Gemm":
            layer = nn.Conv2d(values[0].shape[1] // 49, len(values[0]), 7)
        case _:
            return None
    for own, given in zip(layer.state_dict().values(), values, strict=False):
        own.copy_(given.reshape(own.shape))
    return layer.eval()
