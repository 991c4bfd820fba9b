"""The two shipped models that find landmarks without a network."""

import functools
from pathlib import Path

from recovery_engine.fitting.active_appearance import AppearanceModel
from recovery_engine.fitting.pictorial_structures import Structure
from recovery_engine.io.records import read_record

FINDERS_FILE = Path(__file__).with_name("finders.npz")


@functools.cache
def appearance_model() -> AppearanceModel:
    return read_record(FINDERS_FILE, "appearance", AppearanceModel)


@functools.cache
def structure() -> Structure:
    return read_record(FINDERS_FILE, "structure", Structure)
