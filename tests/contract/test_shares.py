"""Two callers on real slots. On RQ, each has a front door of its own."""

import asyncio
import contextlib
import json
import signal
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from gaugeblock_service.dispatcher import Dispatcher
from gaugeblock_service.info import describe
from gaugeblock_service.queues.embedded import EmbeddedQueue
from gaugeblock_service.settings import Settings
from tests.support.doors import door_on, score, soon
from tests.support.processes import Server, deployment, eventually
from tests.support.samples import fresh, slow

TOKENS = {"GAUGEBLOCK_TOKENS": "farm:one,trainer:two"}


def check_a_group_passes_a_backlog(farm_door, trainer_door):
    def farm():
        return describe(trainer_door)["callers"].get("farm", {"queued": 0})

    async def check():
        answers = [slow(0.2, "") for _ in range(600)]
        backlog = await farm_door.admit(answers, "farm")
        await soon(lambda: farm()["queued"] > 500)
        group = [fresh(), fresh(), answers[-1]]
        assert [result.reward for result in await score(trainer_door, group, "trainer")] == [1, 1, 0]
        assert farm()["queued"] > 400
        await soon(lambda: 599 in dict(backlog.ready))
        await soon(lambda: describe(farm_door)["callers"].get("trainer", {}).get("slot_seconds", 0) > 0.2)

        await farm_door.collect(await farm_door.admit(answers[-2:-1], "farm", max_wait=0))
        assert farm_door.health().depth["program"] > 400, "its first request still waits"
        backlog.max_wait = 0
        await farm_door.collect(backlog)
        await soon(lambda: not farm()["queued"], 30)

    asyncio.run(check())


def test_on_the_embedded_queue_a_group_passes_a_backlog_which_leaves_with_its_caller():
    settings = Settings(slots=1, abandon_after=0, max_queued=600)
    with EmbeddedQueue(settings) as queue:
        check_a_group_passes_a_backlog(*[Dispatcher(queue, settings)] * 2)


def test_on_rq_a_group_passes_a_backlog_which_leaves_with_its_caller(rq):
    settings = {"abandon_after": 0, "max_queued": 600}
    with door_on(rq.redis.url, **settings) as first, door_on(rq.redis.url, **settings) as second:
        check_a_group_passes_a_backlog(first, second)
    eventually(lambda: not rq.redis.connection.keys("rq:job:*"))


def hold_a_backlog(url, token, seconds):
    """The work is awaited until the block ends."""
    body = json.dumps({"items": [slow(seconds, "") for _ in range(2000)]})
    headers = {"authorization": f"Bearer {token}", "content-type": "application/json"}
    headers["accept"] = "application/x-ndjson"
    return httpx.stream(
        "POST", f"{url}/score/batch", content=body, headers=headers, trust_env=False, timeout=90
    )


@pytest.mark.full
@pytest.mark.parametrize("queue", ["embedded", "rq"])
def test_busy_callers_get_their_weights_and_a_killed_one_costs_nothing(queue):
    settings = {"env": TOKENS, "weights": "trainer=3", "abandon_after": 1}
    with contextlib.ExitStack() as stack:
        first = second = stack.enter_context(deployment(queue, **settings))
        if queue == "rq":
            second = stack.enter_context(Server(redis_url=first.redis.url, **settings)).wait_for()
        first.http.headers["authorization"] = "Bearer one"

        def used_after(seconds):
            def used():
                now = {name: own["slot_seconds"] for name, own in first.info()["callers"].items()}
                return sum(now.values()) > seconds and now

            return eventually(used)

        with hold_a_backlog(first.url, "one", 0.3), hold_a_backlog(second.url, "two", 0.05):
            before, after = used_after(10), used_after(50)
        farm, trainer = (after[name] - before[name] for name in ("farm", "trainer"))
        assert trainer / (farm + trainer) == pytest.approx(0.75, abs=0.05)
        assert first.metric('slot_seconds_total{caller="trainer",queue="program"}') >= after["trainer"]
        eventually(lambda: not first.info()["queues"]["program"]["jobs"], 30)
        assert first.metric('withdrawn_total{caller="farm"}') > 1000


@pytest.mark.full
def test_the_work_of_a_killed_front_door_leaves_the_queue(rq):
    door = Server(redis_url=rq.redis.url, abandon_after=1)
    with door, ThreadPoolExecutor() as pool:
        pool.submit(door.wait_for().batch, [slow(1, "") for _ in range(200)])
        eventually(lambda: rq.info()["queued"]["cad"] > 100)
        door.stop(signal.SIGKILL)
        eventually(lambda: not rq.info()["queued"]["cad"], 40)
    eventually(lambda: not rq.redis.connection.keys("rq:job:*"))
