"""Real agents against a scripted model. `make test-hosts` runs these; docs/agents.md says more."""

import socket

import pytest

from tests.hosts.drivers import DRIVERS, TOOLS
from tests.hosts.machine import Machine
from tests.hosts.model import serving


def pytest_configure():
    """Refuse to start where a real agent could reach anything but the scripted model."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise pytest.UsageError(
            "These tests need a network namespace that has only loopback. Run `make test-hosts`."
        )
    if not all((TOOLS / "bin" / driver.program).exists() for driver in DRIVERS.values()):
        raise pytest.UsageError("The agents are not installed. Run `.ci/install-hosts`.")


@pytest.fixture(scope="session")
def model():
    with serving() as model:
        yield model


@pytest.fixture(
    scope="module",
    # A host's tests share its runs, so they must share a worker.
    params=[pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in DRIVERS],
)
def driver(request):
    return DRIVERS[request.param]


@pytest.fixture(scope="module")
def machine(driver, model, tmp_path_factory):
    """One for each host and test file, with an empty brain that the host is wired to."""
    machine = Machine(tmp_path_factory.mktemp(driver.agent), driver, model)
    machine.create_brain()
    machine.set_up()
    return machine
