"""Failures whose messages are fit to show."""

from recovery_engine.errors import EngineError, InputError, MismatchError, ModelError, NoFaceError

__all__ = ["EngineError", "InputError", "MismatchError", "ModelError", "NoFaceError"]
