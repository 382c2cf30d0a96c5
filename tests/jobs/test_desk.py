"""Both stores, over a queue that a test can break, with a real Redis."""

import asyncio
import contextlib
import json
import signal

import pytest

from gaugeblock import NoRoom, Result, Unavailable, UnknownJob
from gaugeblock.limits import MIB
from gaugeblock_service.dispatcher import Dispatcher
from gaugeblock_service.jobs import carrier, feeding
from gaugeblock_service.jobs.desk import Desk, TooLarge
from gaugeblock_service.queues.base import Health, JobResult, Queue
from gaugeblock_service.settings import Settings
from gaugeblock_workers.slot import SlotStatus
from tests.support.processes import RedisServer
from tests.support.samples import cad

PARTIAL = Result(kind="cad", status="scored", reward=0.5, outcome="partial").model_dump_json()


class HeldQueue(Queue):
    name = "held"

    def __init__(self, connection):
        super().__init__()
        self.connection, self.keys, self.slots = connection, [], 2

    def start(self):
        pass

    def close(self):
        pass

    def submit(self, lane, jobs):
        self.keys += [job.key for job in jobs]

    def withdraw(self, lane, caller, keys):
        self.keys = [key for key in self.keys if key not in keys]

    def health(self):
        return Health([SlotStatus(lane="program", ready=True)] * self.slots)

    async def finish(self, count=1, verdict=PARTIAL, **trouble):
        await until(lambda: len(self.keys) >= count)
        self.on_results([JobResult(self.keys.pop(0), verdict, **trouble) for _ in range(count)])


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


async def saved(desk, job, count):
    async with asyncio.timeout(60):
        while True:
            with contextlib.suppress(Unavailable, UnknownJob):
                if (await desk.find("a", job.id)).done == count:
                    return
            await asyncio.sleep(0.005)


async def results(desk, job):
    assert (await desk.find("a", job.id, wait=60)).state == "done"
    return [json.loads(line) for line in await desk.page("a", job.id, 0)]


def programs(count, **fields):
    return [cad(f"result = {number}", **fields) for number in range(count)]


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(feeding, "_PAUSE_SECONDS", 0.01)
    monkeypatch.setattr(feeding, "GIVEN_UP_SECONDS", 0.01)
    monkeypatch.setattr(carrier, "_RENEW_SECONDS", 0.05)


@pytest.fixture(scope="module")
def redis():
    with RedisServer() as server:
        yield server


@pytest.fixture
def run(request, redis):
    """Runs a test that takes `open_desk`, each call of which stands for a front door."""
    redis.connection.flushall()
    redis.connection.config_set("maxmemory", 0)
    connection = redis.connection if getattr(request, "param", "redis") == "redis" else None

    async def with_desks(test):
        async with contextlib.AsyncExitStack() as stack:

            def open_desk(**settings):
                desk = Desk(Dispatcher(queue := HeldQueue(connection), Settings(**settings)))
                desk.start()
                stack.push_async_callback(desk.stop)
                return desk, queue

            await test(open_desk)

    return lambda test: asyncio.run(with_desks(test))


on_both_stores = pytest.mark.parametrize("run", ["memory", "redis"], indirect=True)


@on_both_stores
def test_a_job_and_its_key_belong_to_its_caller(run):
    @run
    async def _(open_desk):
        desk, _ = open_desk()
        job = await desk.submit("a", "key", programs(1), {})
        for call in (desk.find("b", job.id), desk.page("b", job.id, 0), desk.cancel("b", job.id)):
            with pytest.raises(UnknownJob):
                await call
        assert (await desk.submit("b", "key", programs(2), {})).id != job.id
        assert await desk.find("a", job.id) == job


@on_both_stores
def test_an_outage_a_stall_and_a_full_queue_only_delay_it(run):
    @run
    async def _(open_desk):
        desk, queue = open_desk(max_wait=0.02, max_queued=4)
        queue.slots = 0
        job = await desk.submit("a", None, programs(6), {})
        assert await desk.find("a", job.id, wait=0.1) == job
        queue.slots = 1
        for _ in range(3):
            await queue.finish(verdict=None, trouble="Redis is full", outage=True)
        assert await desk.find("a", job.id, wait=0.1) == job
        for _ in range(6):
            await queue.finish()
        assert sorted((r["index"], r["reward"]) for r in await results(desk, job)) == [
            (n, 0.5) for n in range(6)
        ]


@on_both_stores
def test_an_item_is_unavailable_only_once_it_fails_twice_on_slots_that_stay_healthy(run):
    @run
    async def _(open_desk):
        desk, queue = open_desk()
        queue.slots = 4
        job = await desk.submit("a", None, programs(1), {})
        for slots in (3, 2, 2, 2):
            await until(lambda: queue.keys)
            queue.slots = slots
            await queue.finish(verdict=None, trouble="the jail failed")
        [result] = await results(desk, job)
        assert (result["status"], result["reward"], result["detail"]) == (
            "unavailable",
            None,
            "the jail failed",
        )


@on_both_stores
def test_a_page_is_bounded_in_results_and_in_bytes(run):
    @run
    async def _(open_desk):
        desk, _ = open_desk()
        many = await desk.submit("a", None, [{}] * 1001, {})
        large = await desk.submit("a", None, [{"metadata": {"notes": "x" * 16_000}}] * 300, {})
        assert len(await results(desk, many)) == 1000
        assert len(await desk.page("a", many.id, 1000)) == 1
        assert 250 < len(await results(desk, large)) < 265


@on_both_stores
def test_past_its_size_a_new_job_is_refused_and_no_old_one_is_lost(run):
    @run
    async def _(open_desk):
        desk, queue = open_desk(job_storage_mb=1)
        items = programs(25, metadata={"notes": "x" * 16_000})
        old = await desk.submit("a", "old", items, {})
        await queue.finish(25)
        kept = await results(desk, old)
        with pytest.raises(NoRoom, match="job_storage_mb"):
            await desk.submit("a", None, items, {})
        with pytest.raises(TooLarge, match="job_storage_mb"):
            await desk.submit("a", None, items * 2, {})
        assert await results(desk, await desk.submit("a", "old", items, {})) == kept
        await desk.submit("b", None, items, {})
        await desk.cancel("a", old.id, forget=True)
        await desk.submit("a", None, items, {})


@pytest.mark.full
@on_both_stores
def test_a_job_is_kept_for_its_time_from_its_end_and_then_gives_its_room_back(run):
    @run
    async def _(open_desk):
        desk, queue = open_desk(job_storage_mb=1, job_ttl=2)
        items = programs(25, metadata={"notes": "x" * 16_000})
        job = await desk.submit("a", None, items, {})
        await asyncio.sleep(2.1)
        await queue.finish(25)
        assert len(await results(desk, job)) == 25
        await asyncio.sleep(2.1)
        with pytest.raises(UnknownJob):
            await desk.find("a", job.id)
        await desk.submit("a", None, items, {})


def test_a_front_door_that_stops_hands_over_only_what_is_unfinished(run):
    @run
    async def _(open_desk):
        (first, first_queue), (second, second_queue) = open_desk(), open_desk()
        job = await first.submit("a", None, programs(3), {})
        await first_queue.finish()
        await saved(second, job, 1)
        assert not second_queue.keys
        await first.stop()
        await second_queue.finish(2)
        assert [result["index"] for result in await results(second, job)] == [0, 1, 2]
        assert not second_queue.keys


def test_any_front_door_cancels_it(run):
    @run
    async def _(open_desk):
        (first, queue), (second, _) = open_desk(), open_desk()
        job = await first.submit("a", None, programs(3), {})
        await until(lambda: queue.keys)
        waiting = asyncio.create_task(first.find("a", job.id, wait=600))
        await second.cancel("a", job.id)
        await until(lambda: not queue.keys and waiting.done())
        assert waiting.result().state == "cancelled"


def test_a_running_job_outlives_a_redis_that_restarts_empty(run, redis):
    @run
    async def _(open_desk):
        desk, queue = open_desk()
        job = await desk.submit("a", None, programs(3), {})
        await queue.finish()
        await saved(desk, job, 1)
        redis.stop(signal.SIGKILL)
        await queue.finish()
        redis.start()
        await queue.finish()
        assert [result["index"] for result in await results(desk, job)] == [0, 1, 2]


def test_a_full_redis_refuses_a_new_job_and_finishes_an_old_one(run, redis):
    @run
    async def _(open_desk):
        desk, queue = open_desk()
        job = await desk.submit("a", None, programs(2), {})
        redis.connection.config_set("maxmemory", redis.connection.info()["used_memory"] + 2 * MIB)
        with pytest.raises(NoRoom, match="maxmemory"):
            await desk.submit("a", None, programs(600), {})
        redis.connection.config_set("maxmemory", 1)
        await queue.finish(2)
        assert len(await results(desk, job)) == 2
