"""Two rounds: drawn occluders first, and then also the real ones, outlined by the first round's network."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional

from recovery_engine.occlusion.network import SIDE, window_around
from recovery_engine.research.training.descent import descend
from recovery_engine.research.training.occlusion.examples import example
from recovery_engine.research.training.occlusion.network import OcclusionNetwork
from recovery_engine.research.training.portraits import Cover, Portrait
from recovery_engine.research.training.progress import Progress
from recovery_engine.research.training.torch_networks import save_onnx

STEPS, _RATES, _BATCH = (1000, 2000), ((1.2e-3, 6e-4), (8e-4, 1e-5)), 24
_SHARES = {Cover.NONE: 1, Cover.SPECTACLES: 1, Cover.UNSURE: 0.3, Cover.SUNGLASSES: 2, Cover.OTHER: 2}


def learn_occlusion(
    portraits: Sequence[Portrait], out: Path, progress: Progress, steps: tuple[int, int] = STEPS
) -> None:
    torch.manual_seed(0)
    network, rng = OcclusionNetwork().to(memory_format=torch.channels_last), np.random.default_rng(0)
    network.load_pretrained()
    learn_round(network, portraits, {}, steps[0], _RATES[0], rng, progress)
    guesses = {each.path: guess(network, each) for each in portraits if each.cover is not Cover.NONE}
    learn_round(network, portraits, guesses, steps[1], _RATES[1], rng, progress)
    save_onnx(network, (3, SIDE, SIDE), out)


def learn_round(
    network: OcclusionNetwork,
    portraits: Sequence[Portrait],
    guesses: dict[Path, np.ndarray],
    n_steps: int,
    rates: tuple[float, float],
    rng: np.random.Generator,
    progress: Progress,
) -> None:
    # A tightly cropped photo shows no neck or collar, which must not be taken for a mask.
    shares = np.array([_SHARES[each.cover] * each.picture[::8, ::8, 3].mean() ** 0.5 for each in portraits])

    cut_outs = [each for each in portraits if each.cover is Cover.OTHER and each.outline is not None]

    def loss() -> torch.Tensor:
        chosen = [portraits[index] for index in rng.choice(len(portraits), _BATCH, p=shares / shares.sum())]
        batch = zip(
            *(example(each, portraits, cut_outs, guesses.get(each.path), rng) for each in chosen), strict=True
        )
        pictures, hidden, weight = (np.array(part) for part in batch)
        return 10 * functional.binary_cross_entropy_with_logits(
            _logits(network.train(), pictures), torch.tensor(hidden).float(), torch.tensor(weight).float()
        )

    descend(network, loss, n_steps, rates, "Learning occlusion", progress)


def guess(network: OcclusionNetwork, portrait: Portrait) -> np.ndarray:
    """The chance that each pixel of the portrait is hidden."""
    window = window_around(portrait.points)
    crop = window.cut(portrait.picture, SIDE, cv2.BORDER_REPLICATE)[..., :3]
    with torch.no_grad():
        own, mirrored = _logits(network.eval(), np.array([crop, crop[:, ::-1]]))
    return window.spread(((own + mirrored.flip(1)) / 2).sigmoid().numpy(), portrait.picture.shape)


def _logits(network: OcclusionNetwork, pictures: np.ndarray) -> torch.Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        return network(torch.from_numpy(pictures).permute(0, 3, 1, 2) / 64 - 2).float()
