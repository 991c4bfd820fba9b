"""Failures that a user can act on. Each message names the cause and is fit to show as it is."""


class EngineError(Exception):
    """Base of every expected failure."""


class InputError(EngineError):
    """A photo, mask or landmark file cannot be used."""


class NoFaceError(InputError):
    """The photo holds no face, or not the one that was asked for."""


class MismatchError(InputError):
    """Photos that were given as one person's seem to show several."""


class ModelError(EngineError):
    """A face model or a pretrained network is missing or damaged."""


class DeviceError(EngineError):
    """A GPU was asked for, and cannot be used."""
