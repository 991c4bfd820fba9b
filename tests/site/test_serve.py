"""`frweb serve` as a process, with its real worker."""

import os
import signal
import socket
import subprocess
from urllib.parse import urlsplit

import psutil
import pytest

from tests.web.running import FRWEB, PATIENCE_SECONDS, serving, wait_for

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and permissions")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("serve") / "données #1 %41"


@pytest.fixture(scope="module")
def server(folder):
    with serving(folder) as server:
        server.set_up_administrator()
        yield server


def children_of(server):
    return psutil.Process(server.process.pid).children(recursive=True)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_it_is_ready_and_listens_on_loopback_alone(server):
    assert server.client().get("/healthz").status_code == 200
    connections = psutil.Process(server.process.pid).net_connections()
    assert {each.laddr.ip for each in connections if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


@posix_only
def test_the_data_is_private_and_all_in_its_folder(server, folder):
    wait_for((folder / "broker.sqlite3").exists)
    assert list(folder.parent.iterdir()) == [folder]
    assert [(folder / name).stat().st_mode & 0o077 for name in ("", "secret_key", "frweb.sqlite3")] == [0] * 3


def test_a_huge_upload_is_refused_before_it_is_sent(server):
    with socket.create_connection(("127.0.0.1", urlsplit(server.address).port), PATIENCE_SECONDS) as link:
        link.sendall(b"POST /api/cases/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 200000000\r\n\r\n")
        reply = link.makefile("rb").read()
    assert reply.startswith(b"HTTP/1.1 413")
    assert b"limit of 100 MB" in reply


def test_a_second_server_says_what_is_in_its_way(server, folder):
    for port, cause in [(urlsplit(server.address).port, "is in use"), (0, "already serving")]:
        second = subprocess.run(
            [*FRWEB, "serve", "--port", str(port)],
            env=os.environ | {"FRWEB_DATA_DIR": str(folder)},
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        assert second.returncode == 1
        assert cause in second.stderr
        assert "Traceback" not in second.stderr


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_stopping_it_leaves_no_process(installs, name):
    with installs().serving() as server:
        workers = wait_for(lambda: children_of(server))
        server.process.send_signal(getattr(signal, name))
        status = server.process.wait(PATIENCE_SECONDS)
        wait_for(lambda: all(map(has_ended, workers)))
        assert status == (-signal.SIGKILL if name == "SIGKILL" else 0)
        assert "Traceback" not in server.output()


def test_it_starts_without_the_networks_and_keeps_its_data(installs, tmp_path):
    install = installs()
    offline = {"FRWEB_MODEL_DIR": "", "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path)}
    with install.serving(**offline) as server:
        server.printed("could not be downloaded")
        server.api().post("/api/cases/", json={"title": "Kept"})
    with install.serving("--no-worker") as server:
        assert server.api().get("/api/cases/").json()["results"][0]["title"] == "Kept"
        assert "/setup/" not in server.output()
