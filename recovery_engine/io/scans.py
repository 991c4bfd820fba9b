"""3D scans in: OBJ, PLY, STL or GLB, or a ZIP of one with its texture."""

import hashlib
import io
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import BinaryIO

import numpy as np
import trimesh

from recovery_engine.errors import InputError
from recovery_engine.io.images import MAX_FILE_BYTES, read_bytes
from recovery_engine.io.mark import is_marked

MESH_SUFFIXES = frozenset({".obj", ".ply", ".stl", ".glb"})
SCAN_SUFFIXES = MESH_SUFFIXES | {".zip"}
MAX_TRIANGLES = 3_000_000
_MAX_UNPACKED_BYTES, _MAX_ZIP_ENTRIES = 3 * MAX_FILE_BYTES, 100
_TEXTURE_SIDE = 4096


@dataclass(frozen=True)
class Scan:
    vertices: np.ndarray
    """(n, 3) in any unit and orientation."""
    triangles: np.ndarray
    sha256: str
    colours: np.ndarray | None = None
    """(n, 3) from 0 to 255."""
    uv: np.ndarray | None = None
    texture: np.ndarray | None = None
    is_reconstruction: bool = False

    @property
    def has_colour(self) -> bool:
        return self.colours is not None or self.texture is not None


def is_scan(name: Path | str) -> bool:
    return Path(name).suffix.lower() in SCAN_SUFFIXES


def read_scan(source: Path | BinaryIO, name: str = "") -> Scan:
    """`name` tells the format of an open file. A path's material and texture are read from its folder."""

    content, suffix = read_bytes(source), Path(name or str(source)).suffix.lower()
    if suffix not in SCAN_SUFFIXES:
        raise InputError("A scan is an OBJ, PLY, STL or GLB file, or a ZIP of one with its texture.")
    digest, marked = hashlib.sha256(content).hexdigest(), is_marked(content)
    companions: trimesh.resolvers.Resolver = trimesh.resolvers.ZipResolver({})
    if suffix == ".zip":
        content, suffix, files = _unzipped(content)
        companions, marked = trimesh.resolvers.ZipResolver(files), any(map(is_marked, files.values()))
    elif isinstance(source, Path):
        companions = trimesh.resolvers.FilePathResolver(str(source))
    try:
        scene = trimesh.load_scene(io.BytesIO(content), suffix[1:], companions, process=False)
        mesh = scene.to_mesh()
        if suffix == ".stl":  # each of its triangles has corners of its own
            mesh.merge_vertices()
        vertices, triangles = np.array(mesh.vertices, float), np.array(mesh.faces, np.int32).reshape(-1, 3)
        appearance = _appearance(mesh.visual)
    except Exception as error:  # trimesh's parsers raise whatever NumPy, JSON or Pillow do
        raise InputError(f"The file is not a readable {suffix[1:].upper()} mesh.") from error
    if not len(triangles):
        raise InputError(
            "The file holds no triangles: it is not a mesh, or is a point cloud that must be meshed first."
        )
    if len(triangles) > MAX_TRIANGLES:
        raise InputError(f"The scan is over the limit of {MAX_TRIANGLES // 10**6} million triangles.")
    if not (np.isfinite(vertices).all() and 0 <= triangles.min() <= triangles.max() < len(vertices)):
        raise InputError("The scan is damaged: some of its vertices are missing or not numbers.")
    return Scan(vertices, triangles, digest, *appearance, marked)


def _appearance(visual: object) -> tuple[np.ndarray | None, np.ndarray | None, np.ndarray | None]:
    material, uv = getattr(visual, "material", None), getattr(visual, "uv", None)
    image = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
    # trimesh stands a tiny picture in for a texture that it cannot find.
    if image is not None and uv is not None and min(image.size) > 8:
        image.thumbnail((_TEXTURE_SIDE, _TEXTURE_SIDE))
        return None, np.nan_to_num(uv) * [1, -1] + [0, 1], np.array(image.convert("RGB"))
    if getattr(visual, "kind", None) in ("vertex", "face"):
        return np.array(visual.vertex_colors)[:, :3], None, None  # type: ignore[attr-defined]
    return None, None, None


def _unzipped(content: bytes) -> tuple[bytes, str, dict[str, bytes]]:
    """The one mesh of a ZIP, its suffix, and all the files by their bare names."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            entries = [
                e for e in archive.infolist() if not e.is_dir() and PurePosixPath(e.filename).name[0] != "."
            ]
            if len(entries) > _MAX_ZIP_ENTRIES or sum(e.file_size for e in entries) > _MAX_UNPACKED_BYTES:
                raise InputError(
                    f"The ZIP is over the limit of {_MAX_ZIP_ENTRIES} files "
                    f"or {_MAX_UNPACKED_BYTES // 10**6} MB unpacked."
                )
            files = {PurePosixPath(entry.filename).name: archive.read(entry) for entry in entries}
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError("The ZIP is damaged or has a password.") from error
    meshes = [name for name in files if Path(name).suffix.lower() in MESH_SUFFIXES]
    if len(meshes) != 1:
        raise InputError(f"The ZIP must hold one OBJ, PLY, STL or GLB file, and holds {len(meshes)}.")
    return files[meshes[0]], Path(meshes[0]).suffix.lower(), files
