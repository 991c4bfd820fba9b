import cv2
import numpy as np
import pytest
from matplotlib import cbook
from PIL import Image

from recovery_engine import recover
from recovery_engine.geometry.camera import Camera
from recovery_engine.model import colour
from recovery_engine.model.face_model import default_model
from recovery_engine.rendering import views


@pytest.fixture(scope="session")
def model():
    return default_model()


@pytest.fixture(scope="session")
def head_shot(portrait):
    """The astronaut's head at twice the size: 86 pixels between the eyes."""
    image = cv2.resize(portrait[:240, 105:345], None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    image.flags.writeable = False
    return image


@pytest.fixture(scope="session")
def second_portrait():
    return np.array(Image.open(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)))


@pytest.fixture(scope="session")
def result(head_shot):
    return recover(head_shot)


@pytest.fixture(scope="session")
def lower_face(head_shot, result):
    """A mask over everything below the middle of the nose."""
    points, mask = np.array(result.summary()["landmarks"]).astype(int), np.zeros(head_shot.shape[:2], bool)
    mask[points[29, 1] : points[8, 1] + 10, points[1, 0] : points[15, 0]] = True
    return mask


@pytest.fixture(scope="session")
def mean_atlas(model):
    rgb = colour.to_rgb(colour.unpack(model.texture.mean, model.topology))
    atlas = model.topology.to_atlas(rgb, len(model.texture.detail)) * (1 + model.texture.detail[..., None])
    return atlas.clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="session")
def photograph(model, result):
    """Pictures of a known 3D face: the astronaut's, unless another atlas is given."""

    def take(yaw=0, pitch=0, roll=0, atlas=None):
        camera = Camera(yaw, pitch, roll, 1.4, 200, 200, 1 / 1500)
        atlas = result.surface.atlas if atlas is None else atlas
        return views.render(
            result.recovery.vertices, model.topology.triangles, model.topology.uv, atlas, camera, 400
        )

    return take
