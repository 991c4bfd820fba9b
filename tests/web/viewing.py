"""A finished recovery that costs one run of the engine in each process, and what is kept with one."""

import functools
import io
import json

from frweb.files import services as files
from frweb.jobs.models import Job
from frweb.recoveries import services
from frweb.recoveries.models import Input, Output
from recovery_engine import recover
from recovery_engine.settings import Settings
from tests.web import photos

NOTE = {"point": [40.0, 0.0, 30.0], "text": "A mole"}
VIEW = {
    "name": "Left cheek",
    "camera": {"yaw": -40, "pitch": 5, "roll": 0, "camera_distance_m": 1.5, "zoom": 2, "centre": [30, 0, 0]},
    "look": {
        **{"surface": "clay", "provenance": False, "head": True, "relight": False, "shadows": True},
        **{"light_azimuth": 60, "light_elevation": 10},
    },
}


@functools.cache
def result_files():
    return recover(io.BytesIO(photos.one_face())).files()


def finished(user, face, **settings):
    """Its files are those of `photos.one_face`, whatever the face."""
    # Another recovery of this face may be queued, and the same request would return that one.
    settings = Settings(**{"even_light": False} | settings)
    recovery = services.start_recovery(user, face.exhibit.case, [Input(face=face)], settings)
    Job.objects.filter(pk=recovery.job_id).update(state="done")
    recovery.summary = json.loads(result_files()["result.json"])
    recovery.save()
    for name, content in result_files().items():
        (file := files.write(content)).save()
        Output.objects.create(recovery=recovery, name=name, file=file)
    return recovery
