import trimesh

from frweb.viewer.results import page_context
from tests.web import photos


def test_a_scan_is_kept_rendered_and_recovered(owner, case, examine, finish):
    photo = examine(photos.one_face())["faces"][0]["id"]
    made = finish(owner.post(f"/api/faces/{photo}/recoveries/"))
    glb = photos.as_scan(owner.get(f"/api/recoveries/{made['id']}/files/face.glb").getvalue())
    scan = examine(glb, "head.GLB")
    assert (scan["kind"], len(scan["faces"])) == ("scan", 1)
    assert owner.get(f"/api/exhibits/{scan['id']}/original/").getvalue() == glb

    face, address = scan["faces"][0]["id"], f"/api/cases/{case.id}/recoveries/"
    mixed = {"inputs": [{"face": face}, {"face": photo}], "same_person": True, "known_kept_apart": True}
    assert "on its own" in owner.post(address, mixed, format="json").text
    assert (
        "takes no"
        in owner.post(address, {"inputs": [{"face": face, "pose": {"yaw": 0}}]}, format="json").text
    )

    recovery = finish(owner.post(f"/api/faces/{face}/recoveries/"))
    summary = recovery["summary"]
    assert (summary["kind"], summary["recipe"]["inputs"][0]["sha256"]) == ("scan", scan["sha256"])
    assert recovery["settings"] == summary["recipe"]["settings"]
    for page in (owner.get(recovery["page"]).text, owner.get(recovery["page"] + "adjust/").text):
        assert "Frontal render of the scan" in page
        assert "original photo" not in page.lower()
    assert page_context(summary, "head", "/1/", "/1/exports/", [])["is_scan"]


def test_a_bad_scan_is_kept_and_says_why(owner, case, examine, upload):
    broken, box = (
        examine(b"junk", "head.zip"),
        examine(trimesh.creation.box().export(file_type="ply"), "box.ply"),
    )
    assert "ZIP is damaged" in broken["job"]["error"]
    assert "No face was found in the scan" in box["job"]["error"]
    assert owner.get(f"/api/exhibits/{broken['id']}/preview/").status_code == 404
    assert "ZIP is damaged" in owner.get(case.get_absolute_url()).text
    assert "empty" in upload(b"", "head.obj").json()["detail"]
