import os
import resource
import signal

import hypothesis
import pytest

from gaugeblock import Client
from gaugeblock_service import LocalScorer
from tests.support import sampling
from tests.support.processes import Process, Server, deployment

# So that a run that is cut short still stops its servers.
signal.signal(signal.SIGTERM, signal.default_int_handler)

# One test opens thousands of connections.
resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)

for name in [name for name in os.environ if name.startswith("GAUGEBLOCK_")]:
    del os.environ[name]


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run tests marked full, and sample nothing")


def pytest_configure(config):
    sampling.FULL = config.getoption("full")
    hypothesis.settings.register_profile(
        "seeded", derandomize=True, database=None, deadline=None, max_examples=sampling.sized(30, 100)
    )
    hypothesis.settings.load_profile("seeded")


# Slots are dear to start, so all the tests of a session fixture go to one pytest process. They then also
# have it to themselves, and may count its requests or kill its parts.
_GROUP_OF_FIXTURE = {"jailer": "jailer", "embedded": "embedded", "rq": "rq", "local": "rq"}


def _group(item):
    needed = set(item.fixturenames)
    if callspec := getattr(item, "callspec", None):
        needed.add(callspec.params.get("service"))
    groups = (group for fixture, group in _GROUP_OF_FIXTURE.items() if fixture in needed)
    return next(groups, item.nodeid.partition("::")[0])


@pytest.hookimpl(tryfirst=True)  # before xdist reads the groups
def pytest_collection_modifyitems(config, items):
    if not sampling.FULL:
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("full")])
        items[:] = [item for item in items if not item.get_closest_marker("full")]
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(_group(item)))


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


@pytest.fixture(scope="session")
def impatient(rq):
    """A second to build and a second to measure. Limits come with each job, so it needs no slots."""
    with Server(redis_url=rq.redis.url, exec_timeout=1, measure_timeout=1).wait_for() as server:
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
    with LocalScorer(slots=sampling.sized(1, 2)) as scorer:
        yield scorer
