"""Reads files for test_refusals.py, each in a fork with little memory and processor time.

Each line of standard input is a reader's name and a path. Each line of output is what became of that.
"""

import json
import os
import resource
import signal
import sys
import zipfile
from pathlib import Path

import psutil

from frweb.core.errors import RefusedError
from frweb.reports.bundle.archive import Bundle
from recovery_engine.errors import EngineError
from recovery_engine.io import archives, images, names, scans, sidecars, video
from recovery_engine.io.exchange.files import read_annotations
from recovery_engine.model.face_model import decode_model

SPARE_BYTES, SECONDS = 400_000_000, 10


def enrol(file):
    archive = archives.PhotoArchive(file)
    return [len(archive.read(entry)) for entry in archive.entries]


def annotations(file):
    return [face.mask() for face in read_annotations(file, file.name).faces if face.mask]


READERS = {
    "photo": images.read_image,
    "mask": sidecars.read_mask,
    "landmarks": sidecars.read_points,
    "scan": lambda file: scans.read_scan(Path(file.name)),
    "gallery": enrol,
    "names": names.read_names,
    "annotations": annotations,
    "video": lambda file: video.read_header(file) and f"{len(video.index_video(file))} frames",
    "model": lambda file: decode_model(file.read()),
    "bundle": lambda file: list(Bundle(file, "The bundle").faults()),
    "trusting": lambda file: zipfile.ZipFile(file).read("a"),
}


def outcome(reader, path):
    room = psutil.Process().memory_info().data + SPARE_BYTES
    for limit, most in (
        (resource.RLIMIT_DATA, room),
        (resource.RLIMIT_CPU, SECONDS),
        (resource.RLIMIT_CORE, 0),
    ):
        resource.setrlimit(limit, (most, most))
    try:
        with path.open("rb") as file:
            return f"Read: {READERS[reader](file)}"
    except Exception as error:
        cause = error
        while cause and not isinstance(cause, MemoryError):
            cause = cause.__context__
        if cause:  # which a reader may have passed off as damage
            return "Out of memory"
        return f"Refused: {error}" if isinstance(error, EngineError | RefusedError) else f"Crashed: {error!r}"


if __name__ == "__main__":
    for line in sys.stdin:
        reader, path = json.loads(line)
        if not (child := os.fork()):
            print(json.dumps(outcome(reader, Path(path))[:500]), flush=True)
            os._exit(0)
        if status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
            print(json.dumps(f"Killed: {signal.strsignal(abs(status))}"), flush=True)
