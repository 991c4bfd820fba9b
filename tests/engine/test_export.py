import io
import json
import struct

import cv2
import numpy as np
import pytest
from PIL import Image

from recovery_engine import recover
from recovery_engine.texturing.restoration import enlargement


class Glb:
    """Read by the glTF specification alone, so that the exporter does not vouch for itself."""

    def __init__(self, content):
        (length,) = struct.unpack_from("<I", content, 12)
        self.tree, self.binary = json.loads(content[20 : 20 + length]), content[28 + length :]

    def view(self, index):
        view = self.tree["bufferViews"][index]
        return self.binary[view.get("byteOffset", 0) :][: view["byteLength"]]

    def attribute(self, name):
        accessor = self.tree["accessors"][self.tree["meshes"][0]["primitives"][0]["attributes"][name]]
        return np.frombuffer(self.view(accessor["bufferView"]), "<f4").reshape(accessor["count"], -1)

    def colours(self, material):
        texture = self.tree["textures"][
            self.tree["materials"][material]["pbrMetallicRoughness"]["baseColorTexture"]["index"]
        ]
        picture = np.array(
            Image.open(io.BytesIO(self.view(self.tree["images"][texture["source"]]["bufferView"])))
        )
        columns, rows = (self.attribute("TEXCOORD_0") * len(picture)).astype(int).T
        return picture[rows, columns, :3].astype(int)


@pytest.fixture(scope="module")
def files(head_shot, result):
    """Of a photo with a green dot on the person's left cheek, which is on the right of the picture."""
    cheek = result.landmarks()[280].astype(int).tolist()
    return recover(cv2.circle(head_shot.copy(), cheek, 5, (0, 255, 0), -1)).files()


def test_the_glb_is_life_size_in_metres_and_faces_forward(files):
    glb = Glb(files["face.glb"])
    width, height, depth = np.ptp(glb.attribute("POSITION"), axis=0)
    assert (width, height, depth) == pytest.approx((0.145, 0.18, 0.105), abs=0.025)
    assert glb.attribute("NORMAL")[:, 2].mean() > 0.4
    assert "matrix" not in glb.tree["nodes"][0]


def test_the_glb_is_not_dark(files):
    glb = Glb(files["face.glb"])
    material = glb.tree["materials"][0]
    assert "KHR_materials_unlit" in material["extensions"]
    assert material["pbrMetallicRoughness"]["metallicFactor"] == 0
    assert material["pbrMetallicRoughness"].get("baseColorFactor", [1] * 4) == [1] * 4
    assert glb.colours(0).mean() > 130


def test_neither_the_glb_nor_the_frontal_view_is_mirrored(files):
    glb = Glb(files["face.glb"])
    x, y, _ = glb.attribute("POSITION")[glb.colours(0) @ [-1, 1, 0] > 100].mean(0)
    assert (x, y) == pytest.approx((0.045, 0), abs=0.015)
    frontal = np.array(Image.open(io.BytesIO(files["frontal.png"]))).astype(int)
    assert np.argwhere(frontal @ [-1, 1, 0] > 100)[:, 1].min() > 300


def test_the_glb_carries_the_provenance_map(files):
    glb = Glb(files["face.glb"])
    assert glb.tree["materials"][1]["name"] == "provenance"
    observed = np.mean(glb.colours(1).min(1) > 200)
    assert observed == pytest.approx(json.loads(files["result.json"])["observed_fraction"], abs=0.12)


@pytest.mark.parametrize("name", ["frontal.png", "provenance.png", "restored.png"])
def test_pictures_say_that_they_are_reconstructions(files, name):
    image = Image.open(io.BytesIO(files[name]))
    assert "reconstruction" in image.text["Description"]
    corner = np.array(image.convert("L"))[-12:, :60]
    assert np.median(corner) < 40 < 200 < corner.max()


def test_the_summary_holds_what_the_contract_promises(files):
    summary = json.loads(files["result.json"])
    assert np.shape(summary["landmarks"]) == (68, 2)
    assert summary["eye_distance_px"] == pytest.approx(86, abs=4)
    assert max(abs(summary[angle]) for angle in ("yaw", "pitch", "roll")) < 15
    assert sum(summary[f"{kind}_fraction"] for kind in ("observed", "mirrored", "inferred")) == pytest.approx(
        1, abs=1e-3
    )
    assert summary["restored_scale"] == 1
    assert np.load(io.BytesIO(files["coefficients.npy"])).size > 100


def test_enlargement_stops_at_sixteen_megapixels():
    assert [enlargement(shape, 1 / 6) for shape in ((50, 50), (1000, 1500), (5000, 5000))] == [6, 3, 1]
