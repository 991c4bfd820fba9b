from pathlib import Path

import pytest

from recovery_engine.solvers.devices import Device, find_device


@pytest.fixture(scope="session")
def device(pytestconfig):
    """The GPU. Among the other tests, a stand-in that refuses to mix its arrays with the host's will do."""
    found = find_device("cuda" if pytestconfig.rootpath == Path(__file__).parent else "auto")
    if not found.is_host:
        return found
    import array_api_strict

    return Device(array_api_strict, array_api_strict.Device("device1"))
