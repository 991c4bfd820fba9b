"""A finished recovery, and the files that it is saved as."""

import io
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from recovery_engine.export.glb import encode_glb
from recovery_engine.export.pictures import encode_png, labelled
from recovery_engine.fitting.landmarks import Fit, expected_points
from recovery_engine.geometry.fields import resize
from recovery_engine.io.images import encode_preview
from recovery_engine.model import schemes
from recovery_engine.model.face_model import FaceModel
from recovery_engine.perception.annotation import Annotation
from recovery_engine.perception.detection import Detection
from recovery_engine.rendering import views
from recovery_engine.representation.observation import Observation
from recovery_engine.representation.recovery import Recovery
from recovery_engine.texturing import provenance
from recovery_engine.texturing.atlas import Surface
from recovery_engine.texturing.restoration import enlargement, restore

PICTURE_SIDE = 512
# Measured in docs/accuracy.md: below it, most frontal views are no longer recognised as the person.
OBSERVED_FLOOR = 0.1
_STEEPEST_YAW = 60


@dataclass(frozen=True)
class Recipe:
    """What made a result."""

    version: str
    input_sha256: str
    mask_sha256: str | None
    annotation: dict[str, Any]
    settings: dict[str, Any]
    model_sha256: str
    networks: dict[str, str]
    device: str = "cpu"


@dataclass(frozen=True)
class Result:
    image: np.ndarray
    face: Detection
    faces_found: int
    annotation: Annotation
    fit: Fit
    observation: Observation
    recovery: Recovery
    surface: Surface
    model: FaceModel
    recipe: Recipe

    @property
    def landmarks(self) -> np.ndarray:
        """(468, 2) photo pixels: as annotated, but from the fit where they are hidden."""
        view, shape = self.fit.views[0], self.model.shape
        fitted = expected_points(
            shape.landmarks.points(self.fit.identity, view.expression), view.camera, shape
        )
        return np.where(
            (self.annotation.visible | self.annotation.given)[:, None], self.annotation.points, fitted
        )

    def render(
        self, yaw: float = 0.0, pitch: float = 0.0, roll: float = 0.0, side: int = PICTURE_SIDE
    ) -> np.ndarray:
        """The textured face at any pose, as a (side, side, 3) uint8 picture."""
        return self._draw(self.surface.atlas, side, yaw, pitch, roll)

    def render_provenance(self, yaw: float = 0.0, side: int = PICTURE_SIDE) -> np.ndarray:
        """The face in pale grey, tinted where it is mirrored or inferred."""
        atlas = self.surface.atlas
        tint = resize(self.model.template.to_picture(self.surface.provenance.colours), len(atlas), len(atlas))
        grey = atlas.mean(2, keepdims=True, dtype=np.float32)
        return self._draw((tint * (0.4 + 0.6 * (grey / 255) ** 0.7)).astype(np.uint8), side, yaw)

    def restored(self) -> np.ndarray:
        return restore(
            self.image, self.annotation.mask, self.observation, self.surface.atlas, self.model.template
        )

    def summary(self) -> dict[str, Any]:
        """The content of result.json."""
        camera = self.fit.views[0].camera
        return {
            "yaw": round(camera.yaw, 2),
            "pitch": round(camera.pitch, 2),
            "roll": round((camera.roll + 180) % 360 - 180, 2),
            "camera_distance_m": round(1e-3 / max(camera.nearness, 1e-5), 2),
            "eye_distance_px": round(schemes.eye_distance(self.landmarks), 2),
            "restored_scale": enlargement(self.image.shape, self.observation.resolution),
            **{
                f"{kind}_fraction": round(share, 4)
                for kind, share in self.surface.provenance.fractions.items()
            },
            "notes": self.notes(),
            "image_size": list(self.image.shape[1::-1]),
            "face": asdict(self.face),
            "faces_found": self.faces_found,
            "landmarks": self.landmarks[schemes.IBUG].round(2).tolist(),
            "recipe": asdict(self.recipe),
        }

    def warnings(self) -> list[str]:
        """What an analyst must know about this result in particular."""
        conditions = {
            "This is mostly the average face: the photo shows too little of the person.": (
                self.surface.provenance.fractions["observed"] < OBSERVED_FLOOR
            ),
            "The landmarks are uncertain, so features may be out of place. Check them against the photo.": (
                self.annotation.belief < 0.5 and not self.annotation.given.any()
            ),
            f"The face is turned by more than {_STEEPEST_YAW} degrees, where pose and shape are unreliable.": (
                abs(self.fit.views[0].camera.yaw) > _STEEPEST_YAW
            ),
            f"The photo holds {self.faces_found} faces, and this is one of them.": self.faces_found > 1,
        }
        return [text for text, applies in conditions.items() if applies]

    def notes(self) -> list[str]:
        return [*self.warnings(), "Depth is an estimate, and size assumes the mean eye distance of 63 mm."]

    def files(self) -> dict[str, bytes]:
        template, coefficients = self.model.template, io.BytesIO()
        np.save(coefficients, self.recovery.coefficients)
        flat_map = template.to_picture(self.surface.provenance.colours).round().astype(np.uint8)
        return {
            "face.glb": encode_glb(self.recovery.vertices, template, self.surface.atlas, flat_map),
            "frontal.png": encode_png(labelled(self.render())),
            "provenance.png": encode_png(labelled(self.render_provenance(), provenance.COLOURS)),
            "restored.png": encode_png(labelled(self.restored())),
            "photo.jpg": encode_preview(self.image),
            "coefficients.npy": coefficients.getvalue(),
            "result.json": json.dumps(self.summary(), indent=1).encode(),
        }

    def save(self, folder: Path | str) -> None:
        files = self.files()
        Path(folder).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            Path(folder, name).write_bytes(content)

    def _draw(self, atlas: np.ndarray, side: int, *pose: float) -> np.ndarray:
        template, camera = self.model.template, views.portrait_camera(side, *pose)
        return views.render(self.recovery.vertices, template.triangles, template.uv, atlas, camera, side)
