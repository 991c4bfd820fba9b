"""Short videos of the two public-domain portraits, written with OpenCV."""

import functools
import tempfile
from pathlib import Path

import cv2
import numpy as np
import skimage.data
from matplotlib import cbook
from PIL import Image

from recovery_engine.io.video import Frame

# Written by x264, which OpenCV lacks. samples/make.py says how.
SAMPLES = Path(__file__).with_name("samples")
WIDTH, HEIGHT, HEAD = 480, 240, 120
SHARP_FRAMES = (3, 11)


@functools.cache
def heads():
    """Eileen Collins and Grace Hopper, with faces of one size."""
    hopper = np.array(Image.open(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)))
    crops = skimage.data.astronaut()[25:205, 135:315], hopper[15:375, 85:445]
    return [cv2.resize(crop, (HEAD, HEAD), interpolation=cv2.INTER_AREA) for crop in crops]


def scene(*placed):
    """A frame with each (head, x of its centre), the later in front."""
    frame = np.full((HEIGHT, WIDTH, 3), 90, np.uint8)
    for head, x in placed:
        frame[60 : 60 + HEAD, x - HEAD // 2 : x + HEAD // 2] = head
    return frame


def reader_of(frames, times=None):
    times = times or [n / 25 for n in range(len(frames))]
    return lambda numbers: (Frame(n, times[n], frames[n]) for n in numbers)


def encode(frames, suffix=".mp4", codec="mp4v"):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "clip" + suffix)
        writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 25, frames[0].shape[1::-1])
        for frame in frames:
            writer.write(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
        writer.release()
        return path.read_bytes()


@functools.cache
def two_people():
    """Collins on the left, who is sharp in `SHARP_FRAMES` only, and Hopper on the right."""
    collins, hopper = heads()
    blurred = cv2.GaussianBlur(collins, (0, 0), 1.3)
    return encode(
        [
            scene((collins if n in SHARP_FRAMES else blurred, 100 + 3 * n), (hopper, 380 - 3 * n))
            for n in range(16)
        ]
    )


def number_on(frame):
    """The samples carry each frame's index in binary, as eight blocks along the top."""
    return sum(int(frame[2:6, 8 * bit + 2 : 8 * bit + 6].mean() > 128) << bit for bit in range(8))
