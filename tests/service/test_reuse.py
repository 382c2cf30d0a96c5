import pytest

from gaugeblock_workers import broker
from tests.support.processes import Server, deployment, eventually
from tests.support.samples import fresh

pytestmark = pytest.mark.full


def test_reuse_can_be_turned_off():
    with Server(slots=1, reuse="off").wait_for() as server:
        assert server.score(fresh())["reward"] == 1
        assert (server.info()["reuse"]["slots"], server.parts("plain")) == (0, [])


def test_callers_share_no_process_and_every_worker_heeds_a_disagreement():
    with deployment("rq", 1) as server:
        with Server(env={"GAUGEBLOCK_TOKENS": "a:one,b:two"}, redis_url=server.redis.url) as door:
            door.http.headers["authorization"] = "Bearer one"
            door.wait_for()
            seen = []
            for token in ("one", "one", "two"):
                door.http.headers["authorization"] = f"Bearer {token}"
                assert door.score(fresh())["reward"] == 1
                seen.append(server.worker.parts("plain"))
        assert seen[0] == seen[1] != seen[2]
        server.redis.connection.set(broker.REUSE_OFF_KEY, 1)
        eventually(lambda: server.info()["reuse"]["slots"] == 0)
