import os
import resource
import signal

import hypothesis
import pytest

from gaugeblock import Client
from gaugeblock_service import LocalScorer
from tests.support.processes import Process, deployment

hypothesis.settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
hypothesis.settings.load_profile("seeded")

# So that a run that is cut short still stops its servers.
signal.signal(signal.SIGTERM, signal.default_int_handler)

# One test opens thousands of connections.
resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)

for name in [name for name in os.environ if name.startswith("GAUGEBLOCK_")]:
    del os.environ[name]


# Each pytest process starts its own session fixtures, so the files that need the same ones stay together.
_TOGETHER = {
    "jailer": ("*/test_cheats.py", "*/test_escapes.py"),
    "local": ("workers/shape/*", "workers/plate/*", "*/test_tuning.py", "*/test_clients.py"),
}


def pytest_collection_modifyitems(items):
    for item in items:
        groups = (name for name, patterns in _TOGETHER.items() if any(map(item.path.match, patterns)))
        item.add_marker(pytest.mark.xdist_group(next(groups, item.nodeid.partition("::")[0])))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    for process in Process.live if report.failed else ():
        notable = [line[:400] for line in process.log.splitlines() if '"event": "request"' not in line]
        report.sections.append((" ".join(map(str, process.command[-3:])), "\n".join(notable[-25:])))
    return report


@pytest.fixture(scope="session")
def embedded():
    with deployment("embedded") as server:
        yield server


@pytest.fixture(scope="session")
def rq():
    with deployment("rq") as server:
        yield server


@pytest.fixture(params=["embedded", "rq"])
def service(request):
    """A running service with default settings, on each queue in turn."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def client(embedded):
    with Client(embedded.url) as client:
        yield client


@pytest.fixture(scope="session")
def local():
    with LocalScorer(slots=2) as scorer:
        yield scorer
