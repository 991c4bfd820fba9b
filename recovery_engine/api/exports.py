"""Meshes and pictures made from a recovered face, and reading a stored one back."""

from recovery_engine.export.face import TexturedFace
from recovery_engine.export.formats import FORMATS
from recovery_engine.export.glb import decode_glb, encode_small_glb
from recovery_engine.export.pictures import encode_mask, encode_png, label_strip, labelled
from recovery_engine.export.pure import pure_atlas
from recovery_engine.export.renders import encode_still
from recovery_engine.export.stored import read_file
from recovery_engine.texturing.provenance import COLOURS

__all__ = [
    "COLOURS",
    "FORMATS",
    "TexturedFace",
    "decode_glb",
    "encode_mask",
    "encode_png",
    "encode_small_glb",
    "encode_still",
    "label_strip",
    "labelled",
    "pure_atlas",
    "read_file",
]
