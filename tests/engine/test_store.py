import functools
import subprocess
import threading
import zipfile
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from recovery_engine.errors import ModelError
from recovery_engine.perception import store

EXTRA = store.Network(
    "extra.onnx", "ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb", "org/extra"
)


@pytest.fixture
def hub(tmp_path, monkeypatch, networks):
    """A new machine, whose hub is a folder served on loopback and whose pip hands over a small wheel."""
    folder = tmp_path / "hub/org/extra/resolve/main"
    folder.mkdir(parents=True)
    server = HTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=tmp_path / "hub")
    )
    threading.Thread(target=server.serve_forever, args=[0.01]).start()

    def pip(command, **_):
        with zipfile.ZipFile(Path(command[command.index("--dest") + 1], "mediapipe.whl"), "w") as wheel:
            for network in store.REQUIRED:
                wheel.write(networks / network.name, f"{network.origin}/{network.name}")
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.setattr(subprocess, "run", pip)
    monkeypatch.setattr(store, "OPTIONAL", (EXTRA,))
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("FRWEB_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.delenv("FRWEB_MODEL_DIR")
    yield folder
    server.shutdown()
    server.server_close()


def test_first_use_fetches_everything(hub):
    (hub / EXTRA.name).write_bytes(b"a")
    store.fetch_networks()
    assert all(map(store.find, (*store.REQUIRED, EXTRA)))


def test_a_wrong_optional_download_is_dropped_and_not_tried_again(hub, caplog):
    (hub / EXTRA.name).write_bytes(b"tampered")
    store.fetch_networks()
    assert "SHA-256" in caplog.text
    (hub / EXTRA.name).write_bytes(b"a")
    store.fetch_networks()
    assert store.find(EXTRA) is None
    store.fetch_into(store.default_folder())
    assert store.find(EXTRA)


def test_an_optional_network_that_the_site_has_is_not_asked_for(hub, tmp_path, monkeypatch, caplog):
    (tmp_path / EXTRA.name).write_bytes(b"a")
    monkeypatch.setenv("FRWEB_MODEL_DIR", str(tmp_path))
    store.fetch_networks()
    assert "not downloaded" not in caplog.text


def test_no_connection_says_how_to_work_without_one(hub, monkeypatch):
    monkeypatch.setattr(
        subprocess, "run", lambda *_, **__: subprocess.CompletedProcess([], 1, stderr="no route")
    )
    with pytest.raises(ModelError, match=r"no route.*FRWEB_MODEL_DIR"):
        store.fetch_networks()


def test_a_changed_file_is_never_used(tmp_path, monkeypatch):
    monkeypatch.setenv("FRWEB_MODEL_DIR", str(tmp_path))
    (tmp_path / store.DETECTOR.name).write_bytes(b"other")
    with pytest.raises(ModelError, match="damaged"):
        store.find(store.DETECTOR)
