"""frweb as a user installs it: in a new environment, away from the checkout, with no Node.js."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distributions
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.web import photos
from tests.web.running import PASSWORD, finished, serving, start_recovery

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """One environment for both installs, so that the dependencies are compiled once."""
    home = tmp_path_factory.mktemp("environment")
    subprocess.run([find_uv_bin(), "venv", home, "--python", sys.executable], cwd=home, check=True)
    return home


@pytest.fixture
def uv(tmp_path):
    """Runs uv where any use of a `node` or `npm` on the PATH fails."""
    traps = tmp_path / "traps"
    traps.mkdir()
    for name in ("node", "npm", "npx"):
        (traps / name).write_text("#!/bin/sh\necho 'This machine has no Node.js' >&2\nexit 127\n")
        (traps / name).chmod(0o755)
    environment = os.environ | {"PATH": f"{traps}{os.pathsep}{os.environ['PATH']}", "NODE_ENV": "production"}
    return lambda *words: subprocess.run([find_uv_bin(), *words], cwd=tmp_path, env=environment, check=True)


@pytest.fixture
def wheel(uv, tmp_path):
    uv("build", CHECKOUT, "--out-dir", "dist")  # by way of the sdist, so that is tested too
    return next((tmp_path / "dist").glob("*.whl"))


@pytest.fixture
def git_url():
    if not (CHECKOUT / ".git").exists() or not shutil.which("git"):
        pytest.skip("This is not a git checkout")
    return f"git+{CHECKOUT.as_uri()}"


@pytest.fixture(scope="module")
def proven():
    """The contents of the installs that have passed."""
    return []


def contents_of(home):
    (installed,) = distributions(name="frweb", path=[sysconfig.get_path("purelib", "venv", {"base": home})])
    files = {str(file): file.hash.value for file in installed.files if ".dist-info" not in str(file)}
    return files, installed.read_text("METADATA")


@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_an_install_recovers_and_serves(source, request, uv, home, proven, tmp_path):
    uv("pip", "uninstall", "--python", home, "frweb")
    uv("pip", "install", "--python", home, request.getfixturevalue(source))
    if (contents := contents_of(home)) not in proven:  # as a rule both give the same bytes
        recover_and_serve(home, tmp_path)
        proven.append(contents)


def recover_and_serve(home, tmp_path):
    frweb = Path(sysconfig.get_path("scripts", "venv", vars={"base": home}), "frweb")

    (tmp_path / "photo.jpg").write_bytes(photos.one_face())
    subprocess.run([frweb, "recover", "photo.jpg", "--out", "out"], cwd=tmp_path, check=True)
    by_command = json.loads((tmp_path / "out" / "photo" / "result.json").read_text())
    assert (tmp_path / "out" / "photo" / "face.glb").read_bytes().startswith(b"glTF")

    with serving(tmp_path / "data", command=[frweb]) as server:
        server.set_up_administrator()
        with server.client(auth=("admin", PASSWORD)) as script:
            assert script.get("/api/cases/").status_code == 200
        with server.api() as api:
            recovery = finished(api, start_recovery(api, photos.one_face()))
            assert recovery["summary"]["yaw"] == pytest.approx(by_command["yaw"], abs=0.5)
            chunks = re.findall(r'"\./(assets/[^"]+)"', api.get("/static/frweb/result.js").text)
            assert any("WebGL" in api.get(f"/static/frweb/{chunk}").text for chunk in chunks)
            assert "/static/frweb/styles.css" in api.get("/").text
