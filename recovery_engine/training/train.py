"""From folders of photos to a face model file."""

import contextlib
import hashlib
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from recovery_engine.errors import InputError
from recovery_engine.io.sidecars import find_photos
from recovery_engine.model.colour import TextureModel
from recovery_engine.model.face_model import default_model, save_model
from recovery_engine.model.shape import ShapeModel
from recovery_engine.perception.landmarks import find_landmarks
from recovery_engine.pipeline import choose_face, load_photo
from recovery_engine.solvers.wgha import Subspace, hebbian_step
from recovery_engine.training import samples
from recovery_engine.training.progress import Progress, silent
from recovery_engine.training.shape import learn_shape
from recovery_engine.version import VERSION

FEWEST_FACES = 10
_BATCH = 256
_PASSES, _FEWEST_STEPS = 16, 40


@dataclass(frozen=True)
class Plan:
    folders: Sequence[Path]
    n_components: int = 400
    weights: Mapping[str, float] = field(default_factory=dict)
    """How much a photo counts, by the name of a folder that it is in. The default is 1."""
    shape_files: tuple[Path, Path] | None = None
    """The ICT head model and MediaPipe's canonical face. Without them shape comes from the default model."""


def train(
    plan: Plan, out: Path, progress: Progress = silent, on_skip: Callable[[Path, str], None] | None = None
) -> int:
    """Write a model to `out`, and return how many faces it learnt from."""
    photos = _photos(plan)
    if plan.shape_files:
        rng = np.random.default_rng(0)
        shape = learn_shape(*plan.shape_files, _landmarked(list(photos), rng), rng, progress)
    else:
        shape = default_model().shape
    work = out.with_name(f"{out.name}.work")
    kept = _measure_all(list(photos), shape, work, progress, on_skip or (lambda path, cause: None))
    if len(kept) < FEWEST_FACES:
        raise InputError(
            f"Training needs {FEWEST_FACES} different usable faces or more, and found {len(kept)}."
        )
    shares = np.array([photos[photo] for photo in kept.values()])
    faces = samples.Samples(list(kept), shares / shares.sum(), shape.template)
    # With nearly as many components as faces, the model would learn the people themselves.
    texture = _learn_texture(faces, min(plan.n_components, len(kept) // 2), progress)
    sources = Counter(next(f.name for f in plan.folders if f in photo.parents) for photo in kept.values())
    description = {"version": VERSION, "faces": len(kept), "sources": sources, "weights": dict(plan.weights)}
    save_model(out, shape, texture, description)
    shutil.rmtree(work)
    return len(kept)


def _photos(plan: Plan) -> dict[Path, float]:
    """Each photo, and how much it counts."""
    photos = {photo: folder for folder in plan.folders for photo in find_photos(folder)}
    if not photos:
        raise InputError("The folders hold no photos.")
    names = {photo: {folder.name, *photo.relative_to(folder).parts[:-1]} for photo, folder in photos.items()}
    if unknown := set(plan.weights).difference(*names.values()):
        raise InputError(f"A weight is given for '{min(unknown)}', but no photo is in a folder of that name.")
    return {photo: float(np.prod([plan.weights.get(name, 1) for name in names[photo]])) for photo in photos}


def _landmarked(photos: list[Path], rng: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for index in rng.permutation(len(photos)):
        # A bad photo is reported when its texture is measured.
        with contextlib.suppress(InputError):
            photo = load_photo(photos[index])
            yield photo.image, find_landmarks(photo.image, choose_face(photo, 1)[0])[0]


def _measure_all(
    photos: list[Path],
    shape: ShapeModel,
    work: Path,
    progress: Progress,
    on_skip: Callable[[Path, str], None],
) -> dict[Path, Path]:
    """The sample file of each usable photo, and that photo. Copies of one photo count once."""
    folder = work / hashlib.sha256(VERSION.encode() + shape.drift.table.tobytes()).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    advance, kept = progress("Measuring faces", len(photos)), {}
    for path in photos:
        try:
            photo = load_photo(path)
            file = samples.sample_file(photo, folder)
            if not file.exists():
                samples.save(file, sample=samples.measure(photo, shape).astype(np.float16))
            kept[file] = path
        except InputError as error:
            on_skip(path, str(error))
        advance()
    return kept


def _learn_texture(faces: samples.Samples, n_components: int, progress: Progress) -> TextureModel:
    mean = faces.mean()
    n_steps = max(_PASSES * len(faces.files) // _BATCH, _FEWEST_STEPS)
    advance = progress("Learning texture (WGHA)", n_steps)
    subspace = Subspace.random(n_components, len(mean), np.random.default_rng(0))
    for m, w in faces.batches(mean, min(_BATCH, 2 * len(faces.files)), range(n_steps)):
        subspace = hebbian_step(subspace, m, w)
        advance()
    return TextureModel(mean, subspace.principal_components())
