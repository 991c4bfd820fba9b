import numpy as np
import pytest

from recovery_engine.geometry.fields import blur


@pytest.fixture(scope="session")
def grain():
    """A smooth random texture with a contrast of 1, which is the same for one seed."""

    def make(seed, side=64, coarseness=1.5):
        noise = blur(np.random.default_rng(seed).normal(size=(side, side)).astype(np.float32), coarseness)
        return noise / noise.std()

    return make
