import hashlib
from types import SimpleNamespace

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from frweb.files.models import StoredFile
from frweb.recoveries import face_models
from frweb.recoveries.models import BuiltInModel, InstalledModel
from recovery_engine.model.face_model import DEFAULT_MODEL_FILE, decode_model, default_model
from tests.web import photos
from tests.web.face_models import another_model


@pytest.fixture
def administrator(log_in):
    return log_in("administrator", is_superuser=True)


def install(client, content, name="unit.npz"):
    return client.post("/api/models/", {"file": SimpleUploadedFile(name, content)})


def use(client, model_id):
    assert client.put("/api/models/in-use/", {"model": model_id}, format="json").status_code == 204


def in_use(client):
    return [model["name"] for model in client.get("/api/models/").json() if model["in_use"]]


def test_a_recovery_keeps_the_model_that_was_in_use_when_it_was_asked_for(
    administrator, owner, examine, finish
):
    content = another_model()
    model = install(administrator, content).json()
    assert (model["sha256"], model["manifest"]["faces"]) == (hashlib.sha256(content).hexdigest(), 50)
    assert in_use(administrator) == ["Built-in"]
    use(administrator, model["id"])
    assert in_use(administrator) == ["unit.npz"]

    address = f"/api/faces/{examine(photos.one_face())['faces'][0]['id']}/recoveries/"
    asked = owner.post(address)
    use(administrator, None)
    recovery = finish(asked)
    assert recovery["model_sha256"] == recovery["summary"]["recipe"]["model_sha256"] == model["sha256"]
    assert "unit.npz" in owner.get(recovery["page"]).text
    assert "used another: unit.npz" in owner.get(recovery["page"] + "adjust/").text
    assert "so it is kept" in administrator.delete(f"/api/models/{model['id']}/").json()["detail"]
    assert owner.post(address).json()["model_sha256"] == default_model().sha256


def test_an_unused_model_can_be_removed(administrator, django_capture_on_commit_callbacks):
    model_id = install(administrator, another_model()).json()["id"]
    key = InstalledModel.objects.get().file.key
    assert "<b>" not in administrator.get("/models/").text
    use(administrator, model_id)
    assert "is in use" in administrator.delete(f"/api/models/{model_id}/").json()["detail"]
    use(administrator, None)
    with django_capture_on_commit_callbacks(execute=True):
        assert administrator.delete(f"/api/models/{model_id}/").status_code == 204
    assert not StoredFile.objects.exists()
    assert not default_storage.exists(key)


def test_a_bad_model_is_refused_and_stores_nothing(administrator, settings):
    built_in = DEFAULT_MODEL_FILE.read_bytes()
    for content, cause in [
        (b"", "not a face model"),
        (built_in[:9999], "damaged"),
        (built_in, "already here"),
    ]:
        reply = install(administrator, content)
        assert (reply.status_code, cause in reply.json()["detail"]) == (400, True)
    assert not settings.MEDIA_ROOT.exists()


def test_a_recovery_outlives_the_built_in_model_that_made_it(owner, examine, finish, monkeypatch):
    face_models.keep_built_in()
    assert not BuiltInModel.objects.exists()
    recovery = finish(owner.post(f"/api/faces/{examine(photos.one_face())['faces'][0]['id']}/recoveries/"))
    face_models.keep_built_in()

    upgraded = decode_model(another_model(), "upgraded")
    monkeypatch.setattr(face_models, "default_model", lambda: upgraded)
    monkeypatch.setattr(face_models, "built_in", lambda: SimpleNamespace(sha256=upgraded.sha256))
    monkeypatch.setattr(face_models, "load", face_models.load.__wrapped__)
    assert owner.get(f"/api/recoveries/{recovery['id']}/exports/model-texture.png").status_code == 200
    counterpart = finish(owner.post(f"/api/recoveries/{recovery['id']}/counterpart/"))
    assert counterpart["summary"]["recipe"]["model_sha256"] == default_model().sha256
    glb = owner.get(f"/api/recoveries/{recovery['id']}/files/face.glb")
    assert "photo-face1-recovery1-reconstruction-face.glb" in glb["Content-Disposition"]
