import os
import shutil
import tempfile
from pathlib import Path

import cv2
import pytest
from filelock import FileLock
from hypothesis import settings
from platformdirs import user_cache_path
from skimage import data
from threadpoolctl import threadpool_limits

from frweb.cli.install import share_cores
from tests import services
from tests.installs import Installs

SHARED = Path(__file__).resolve().parents[2] / "shared"
NETWORKS = user_cache_path("frweb-tests", False) / "networks"
SLOW_FOLDERS = ("packaging", "site", "browser")
SLOWEST_FIRST = (*SLOW_FOLDERS, "web")
QUICK_JOURNEY = "test_from_first_login_to_a_face_that_turns"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """Keep every test, and every process that one starts, away from the user's own data."""
    scratch = tempfile.mkdtemp(prefix="frweb-tests-")
    config.add_cleanup(lambda: shutil.rmtree(scratch, ignore_errors=True))
    os.environ["FRWEB_DATA_DIR"] = scratch
    os.environ["FRWEB_MODEL_DIR"] = str(NETWORKS)
    # Each core has a test process already, and the idle threads of these libraries spin.
    share_cores()
    threadpool_limits(1)
    cv2.setNumThreads(1)


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    def folder_of(item):
        return item.path.relative_to(Path(__file__).parent).parts[0]

    for item in items:
        if folder_of(item) in SLOW_FOLDERS and item.name != QUICK_JOURNEY:
            item.add_marker("slow")
    yield
    # xdist hands the files out in this order, so that the run ends on short ones.
    places = {folder: place for place, folder in enumerate(SLOWEST_FIRST)}
    items.sort(key=lambda item: places.get(folder_of(item), len(places)))


@pytest.fixture(scope="session", autouse=True)
def networks():
    """The folder of pretrained networks, downloaded once and kept between runs."""
    from recovery_engine.perception import store

    NETWORKS.mkdir(parents=True, exist_ok=True)
    with FileLock(NETWORKS / ".tests.lock"):
        for network in store.OPTIONAL:
            if (SHARED / "models" / network.name).exists() and not store.find(network):
                shutil.copyfile(SHARED / "models" / network.name, NETWORKS / network.name)
        if not all(map(store.find, store.REQUIRED)):
            store.fetch_into(NETWORKS)
    return NETWORKS


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(
            "the data sets in ../shared are absent"
        )
    return SHARED


@pytest.fixture(scope="session")
def portrait():
    image = data.astronaut()
    image.flags.writeable = False
    return image


@pytest.fixture(scope="session")
def sface(networks):
    from recovery_engine.perception import store

    if not store.find(store.SFACE):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("SFace could not be downloaded")


@pytest.fixture(scope="session")
def postgresql():
    with services.PostgreSQL() as server:
        yield server


@pytest.fixture(scope="session")
def s3():
    with services.S3() as server:
        yield server


@pytest.fixture(scope="session")
def installs(request, tmp_path_factory):
    """`installs("postgresql", NAME=value)` is a new install. PostgreSQL is started only if one needs it."""
    return Installs(lambda: tmp_path_factory.mktemp("install"), lambda: request.getfixturevalue("postgresql"))
