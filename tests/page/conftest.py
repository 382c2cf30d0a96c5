import itertools

import pytest

from tests.support.lab import Caller
from tests.support.processes import Server

NAMES = [f"team{number}" for number in range(40)]


@pytest.fixture(scope="session")
def names():
    return itertools.cycle(NAMES)


@pytest.fixture(scope="package")
def doors(rq):
    """Two front doors on one Redis. Each caller's token is its name and "-secret"."""
    env = {"GAUGEBLOCK_TOKENS": ",".join(f"{name}:{name}-secret" for name in NAMES)}
    with Server(env=env, redis_url=rq.redis.url) as one, Server(env=env, redis_url=rq.redis.url) as other:
        yield one.wait_for(), other.wait_for()


@pytest.fixture
def caller(doors, names):
    """One that no other test has used."""
    return Caller(next(names), doors[0])


@pytest.fixture
def stranger(doors, names):
    return Caller(next(names), doors[0])
