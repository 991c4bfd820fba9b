import hashlib
import json

import numpy as np
import pytest
from django.utils.html import escape

from frweb.recoveries.models import STAGES
from frweb.viewer.results import RESULT_FILES
from recovery_engine.errors import ModelError
from recovery_engine.pipeline.stages import Stage
from tests.web import photos


def start(owner, face):
    recovery = owner.post(f"/api/faces/{face['id']}/recoveries/").json()
    return f"/api/recoveries/{recovery['id']}/"


def test_every_stage_of_the_engine_has_words():
    assert list(STAGES) == list(Stage)


def test_the_picked_face_is_the_one_recovered(owner, examine, work):
    exhibit = examine(photos.two_faces())
    second = exhibit["faces"][1]
    address = start(owner, second)
    work()
    recovery = owner.get(address).json()

    centre = np.mean(recovery["summary"]["landmarks"], axis=0)
    assert centre == pytest.approx((second["x"], second["y"]), abs=second["size"] / 3)
    contents = {file["name"]: owner.get(file["url"]).getvalue() for file in recovery["files"]}
    assert set(contents) - {"mask.png"} == RESULT_FILES
    assert all(
        hashlib.sha256(contents[file["name"]]).hexdigest() == file["sha256"] for file in recovery["files"]
    )
    assert exhibit["sha256"] in json.dumps(json.loads(contents["result.json"])["recipe"])
    page = owner.get(recovery["page"]).text
    assert "The photo holds 2 faces" in page
    assert "The face used" in page
    assert json.loads(contents["result.json"]) == recovery["summary"]
    assert recovery["summary"]["recipe"]["inputs"][0]["face_number"] == 2
    assert all(escape(note) in page for note in recovery["summary"]["notes"])


def test_asking_twice_starts_one_recovery(owner, examine):
    face = examine(photos.one_face())["faces"][0]
    assert start(owner, face) == start(owner, face)


def test_a_failed_recovery_shows_its_cause_and_can_be_tried_again(owner, examine, work, monkeypatch):
    def lack_a_model(*arguments, **options):
        raise ModelError("The face model is missing.")

    address = start(owner, examine(photos.one_face())["faces"][0])
    with monkeypatch.context() as patch:
        patch.setattr("frweb.recoveries.tasks.recover", lack_a_model)
        work()
    failed = owner.get(address).json()
    assert failed["files"] == []
    assert "The face model is missing." in owner.get(failed["page"]).text

    owner.post(address + "retry/")
    work()
    assert owner.get(address).json()["job"]["state"] == "done"
