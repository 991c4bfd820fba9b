"""The training loop of the networks that are built of `Conv`."""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn

from recovery_engine.research.training.progress import Progress

_WARM_UP_STEPS = 40


def descend(
    network: nn.Module,
    loss: Callable[[], torch.Tensor],
    n_steps: int,
    rates: tuple[float, float],
    title: str,
    progress: Progress,
) -> None:
    """Muon for the kernels and AdamW for the rest, at a rate that goes from the first to the last."""
    learnt = [each for each in network.parameters() if each.requires_grad]
    kernels, rest = ([each for each in learnt if (each.ndim == 2) is wanted] for wanted in (True, False))
    optimisers = [
        torch.optim.Muon(kernels, weight_decay=0.05, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, weight_decay=0, betas=(0.9, 0.99), fused=True),
    ]
    advance = progress(title, n_steps)
    for step, rate in enumerate(np.linspace(*rates, n_steps).tolist(), 1):
        network.zero_grad()
        loss().backward()
        nn.utils.clip_grad_norm_(learnt, 5.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(step / _WARM_UP_STEPS, 1)
            optimiser.step()
        advance()
