"""A disk that a test can fill."""

import contextlib
import os
import resource
import shutil
import subprocess


class SmallDisk:
    """A file system of its own in the given folder, which gives a real ENOSPC. Mounting it takes root."""

    SIZE = "256m"  # an upload in pieces needs 200 MB to spare
    refusals = frozenset({507})

    def __init__(self, folder):
        self.ballast = folder / "ballast"

    @contextlib.contextmanager
    def full(self, processes):
        try:
            with self.ballast.open("wb", buffering=0) as ballast, contextlib.suppress(OSError):
                while True:
                    ballast.write(bytes(2**20))
            assert shutil.disk_usage(self.ballast).free == 0
            yield
        finally:
            self.ballast.unlink()


class SizeLimit:
    """Stands in for it: the processes may write nothing to any file."""

    refusals = frozenset({507, 503})  # SQLite takes that for a fault of the disk

    @contextlib.contextmanager
    def full(self, processes):
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        for process in processes:
            process.rlimit(resource.RLIMIT_FSIZE, (0, before[1]))
        try:
            yield
        finally:
            for process in processes:
                process.rlimit(resource.RLIMIT_FSIZE, before)


@contextlib.contextmanager
def disk_at(folder):
    mount = ["mount", "-t", "tmpfs", "-o", f"size={SmallDisk.SIZE}", "frweb-drill", folder]
    if os.geteuid() != 0 or subprocess.run(mount, capture_output=True).returncode != 0:
        yield SizeLimit()
        return
    try:
        yield SmallDisk(folder)
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)
