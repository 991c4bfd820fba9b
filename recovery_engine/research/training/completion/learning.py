"""First the pixels alone, and then also what a face network reads in them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from recovery_engine.perception import crops, store
from recovery_engine.representation import completion
from recovery_engine.research.training.completion.examples import Example, example
from recovery_engine.research.training.completion.network import CompletionNetwork
from recovery_engine.research.training.descent import descend
from recovery_engine.research.training.portraits import Cover, Portrait
from recovery_engine.research.training.progress import Progress
from recovery_engine.research.training.torch_networks import frozen_sface, save_onnx

STEPS, _RATES, _BATCH = (3000, 5600), ((2e-3, 1.6e-3), (1.6e-3, 1e-5)), 32
# SFace reads only so many of a batch, since that costs more than all the rest.
_N_READ = 8
# With more weight on identity, the network wipes out the features, which SFace prefers to a guess.
_IDENTITY = 1.0
# SFace is quickest on so many at a time.
_PARCEL = 4
# In grey levels squared. An error below this is not worth more effort.
_NOISE = 10.0
# A cast is a small error, but the first that the eye sees.
_CAST, _CAST_NOISE = 0.4, 2.0


def learn_completion(
    portraits: Sequence[Portrait], out: Path, progress: Progress, steps: tuple[int, int] = STEPS
) -> None:
    torch.manual_seed(0)
    network, lessons = CompletionNetwork(), Lessons(portraits, np.random.default_rng(0))
    descend(network, partial(lessons.loss, network), steps[0], _RATES[0], "Learning pixels", progress)
    with_identity = partial(lessons.loss, network, _N_READ, _IDENTITY)
    descend(network, with_identity, steps[1], _RATES[1], "Learning identity", progress)
    save_onnx(network, (completion.N_LAYERS, completion.SIDE, completion.SIDE), out)


class Lessons:
    def __init__(self, portraits: Sequence[Portrait], rng: np.random.Generator) -> None:
        self.portraits = [each for each in portraits if each.cover not in (Cover.SUNGLASSES, Cover.OTHER)]
        self.rng, self.sface = rng, frozen_sface(store.require(store.SFACE)).bfloat16()
        # A tightly cropped photo teaches nothing of the surroundings.
        shares = np.array([each.picture[::8, ::8, 3].mean() ** 0.5 for each in self.portraits])
        shares *= np.array([1 if abs(each.yaw) < 40 else 0.5 for each in self.portraits])
        self.shares, self.templates = shares / shares.sum(), dict[int, torch.Tensor]()

    def loss(self, network: CompletionNetwork, n_read: int = 0, identity: float = 0) -> torch.Tensor:
        """The logarithm of each face's squared error, and `identity` times what SFace misses in `n_read`."""
        chosen = self.rng.choice(len(self.portraits), _BATCH, p=self.shares).tolist()
        batch = stacked([example(self.portraits[index], self.rng) for index in chosen])
        completed = complete(network, batch)
        errors, weight = completed - batch["truth"], batch["weight"]
        loss = mean_squares(errors, weight).add(_NOISE).log().mean()
        loss += _CAST * mean_squares(errors - errors.mean(1, True), weight).add(_CAST_NOISE).log().mean()
        if not n_read:
            return loss
        shown = (batch["truth"] + batch["drawn"] * errors)[:n_read]
        read = torch.cat([self.read(self._jittered(parcel)) for parcel in shown.split(_PARCEL)])
        wanted = torch.stack([self.template(index) for index in chosen[:n_read]])
        return loss + identity * (1 - functional.cosine_similarity(read, wanted).mean())

    def template(self, index: int) -> torch.Tensor:
        if index not in self.templates:
            crop = self.portraits[index].window.cut(self.portraits[index].picture[..., :3], crops.SIDE)
            both = torch.from_numpy(np.stack([crop, crop[:, ::-1]])).permute(0, 3, 1, 2)
            self.templates[index] = self.read(both).mean(0)
        return self.templates[index]

    def read(self, pictures: torch.Tensor) -> torch.Tensor:
        pixels = pictures.clip(0, 255).bfloat16().contiguous(memory_format=torch.channels_last)
        return functional.normalize(self.sface(pixels).flatten(1).float())

    def _jittered(self, pictures: torch.Tensor) -> torch.Tensor:
        """A matcher's crop, a little off, so that no pattern of single pixels can sway SFace."""
        share, above = crops.SIDE / completion.SIDE, completion.ABOVE_PX
        shift = (2 * above + crops.SIDE) / completion.SIDE - 1
        affine = torch.tensor([[share, 0, 0], [0, share, shift]]) + 0.012 * torch.randn(len(pictures), 2, 3)
        grid = functional.affine_grid(affine, [len(pictures), 3, crops.SIDE, crops.SIDE], False)
        return functional.grid_sample(pictures, grid, padding_mode="border", align_corners=False)


def stacked(examples: Sequence[Example]) -> dict[str, torch.Tensor]:
    parts = (torch.from_numpy(np.array(part, np.float32)) for part in zip(*examples, strict=True))
    return dict(zip(Example._fields, parts, strict=True))


def complete(network: CompletionNetwork, batch: dict[str, torch.Tensor]) -> torch.Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        change = network(batch["layers"].to(torch.bfloat16, memory_format=torch.channels_last))
    return batch["picture"] + batch["unit"] * change.contiguous()


def mean_squares(errors: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    return (errors.square() * weight).mean((1, 2, 3)) / (weight.mean((1, 2, 3)) + 1e-2)
