"""The dispatcher alone, over a queue that finishes each job when it is told to."""

import asyncio

import pytest

from gaugeblock import Result
from gaugeblock_service import allowances
from gaugeblock_service.dispatcher import Dispatcher, QueueFull
from gaugeblock_service.queues.base import Health, JobResult, Queue
from gaugeblock_service.settings import Settings
from gaugeblock_workers.jobs import LANES
from gaugeblock_workers.slot import SlotStatus
from tests.support.samples import cad, roundtrip
from tests.support.shapes import CUBE, shape

PARTIAL = Result(kind="cad", status="scored", reward=0.5, outcome="partial").model_dump_json()
BULKY = {"notes": "x" * 16_000}


class ManualQueue(Queue):
    name = "manual"

    def __init__(self):
        super().__init__()
        self.jobs, self.lanes, self.withdrawn, self.live = [], [], [], LANES

    def start(self):
        pass

    def close(self):
        pass

    def submit(self, lane, jobs):
        self.jobs += jobs
        self.lanes += [lane] * len(jobs)

    def withdraw(self, lane, caller, keys):
        self.withdrawn += [caller] * len(keys)

    def health(self):
        return Health([SlotStatus(lane=lane, ready=True) for lane in self.live])

    async def finish(self, *verdicts, trouble=""):
        self.on_results([JobResult(self.jobs.pop(0).key, verdict, trouble) for verdict in verdicts])
        await asyncio.sleep(0)


def dispatching(**settings):
    def decorate(test):
        def run():
            queue = ManualQueue()
            asyncio.run(test(Dispatcher(queue, Settings(**settings)), queue))

        return run

    return decorate


async def scored(dispatcher, queue, submission, verdict=PARTIAL):
    batch = await dispatcher.admit([submission])
    await queue.finish(*[verdict] * len(queue.jobs))
    return (await dispatcher.collect(batch))[0]


@dispatching()
async def test_equal_submissions_share_a_job_but_keep_their_labels_and_modes(dispatcher, queue):
    first = await dispatcher.admit([cad(id="a"), cad("other"), cad(id="b", reward="binary")])
    second = await dispatcher.admit([cad(metadata={"c": 1})])
    assert len(queue.jobs) == 2
    await queue.finish(PARTIAL, PARTIAL)
    results = await dispatcher.collect(first) + await dispatcher.collect(second)
    labels = [(result.id, result.metadata, result.reward) for result in results]
    assert labels == [("a", None, 0.5), (None, None, 0.5), ("b", None, 0), (None, {"c": 1}, 0.5)]


@dispatching()
async def test_each_job_goes_to_its_queue_with_its_references(dispatcher, queue):
    await dispatcher.admit(
        [roundtrip(), shape() | {"reference": "cube"}], references={"cube": {"code": CUBE}}
    )
    assert queue.lanes == ["text", "program"]
    assert [[reference.code for reference in job.references] for job in queue.jobs] == [[], [CUBE]]


@dispatching()
async def test_what_needs_no_work_is_answered_at_once(dispatcher, queue):
    wrong, empty = await dispatcher.collect(await dispatcher.admit([cad(spec="plate-99"), cad("")]))
    assert (wrong.status, [error.field for error in wrong.errors]) == ("invalid", ["spec"])
    assert (empty.reward, empty.outcome, queue.jobs) == (0, "no_code", [])


@dispatching()
async def test_a_verdict_is_reused(dispatcher, queue):
    assert [(await scored(dispatcher, queue, cad())).cached for _ in range(2)] == [False, True]


@dispatching(cache=False, max_wait=0.01)
async def test_without_a_cache_a_late_verdict_is_collected_once(dispatcher, queue):
    [late] = await dispatcher.collect(await dispatcher.admit([cad()]))
    assert (late.status, late.reward) == ("unavailable", None)
    await queue.finish(PARTIAL)
    [collected] = await dispatcher.collect(await dispatcher.admit([cad()]))
    assert (collected.reward, queue.jobs) == (0.5, [])
    await dispatcher.admit([cad()])
    assert len(queue.jobs) == 1


@dispatching(max_wait=3600)
async def test_a_caller_may_ask_to_wait_less(dispatcher, queue):
    [result] = await dispatcher.collect(await dispatcher.admit([cad()], max_wait=0.01))
    assert "not scored within 0.01 s" in result.detail


@dispatching()
async def test_a_failure_is_never_a_reward_nor_kept_and_spoils_no_other(dispatcher, queue):
    unavailable = Result.unscored(cad(), "unavailable", "ours").model_dump_json()
    with_nan = PARTIAL.replace('"metrics":{}', '"metrics":{"iou":null}')
    submissions = [cad(f"answer_{number}") for number in range(4)]
    batch = await dispatcher.admit(submissions)
    await queue.finish(None, unavailable, with_nan, PARTIAL)
    assert [result.reward for result in await dispatcher.collect(batch)] == [None, None, None, 0.5]
    await dispatcher.admit(submissions)
    assert len(queue.jobs) == 3


@dispatching()
async def test_an_outage_of_one_queue_ends_only_its_waits(dispatcher, queue):
    batch = await dispatcher.admit([roundtrip(), cad()])
    await queue.finish(PARTIAL)
    queue.live = ["text"]
    assert [result.detail for result in await dispatcher.collect(batch)] == ["", "no program worker is alive"]
    assert (await scored(dispatcher, queue, cad(""))).status == "unavailable"


@dispatching(max_queued=2)
async def test_a_full_queue_takes_nothing_new_but_lets_a_retry_join(dispatcher, queue):
    await dispatcher.admit([cad("a"), cad("b"), cad("c")])
    with pytest.raises(QueueFull, match="max_queued"):
        await dispatcher.admit([roundtrip(), cad("d")])
    await dispatcher.admit([cad("a")])
    assert queue.lanes == ["program"] * 3


@dispatching(max_wait=0.01)
async def test_submissions_that_only_join_count_against_memory(dispatcher, queue):
    group = [cad(metadata=BULKY)] * 30
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(allowances, "_MOST_HELD_BYTES", 1 << 20)
        waiting = await dispatcher.admit(group)
        with pytest.raises(QueueFull, match="MiB"):
            await dispatcher.admit(group)
        await dispatcher.collect(waiting)
        await dispatcher.admit(group)
        await dispatcher.admit(group[:5])


@dispatching()
async def test_a_batch_that_is_never_collected_stops_counting(dispatcher, queue):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(allowances, "_MOST_HELD_BYTES", 1 << 20)
        await dispatcher.admit([cad("a", metadata=BULKY)] * 30)
        await dispatcher.admit([cad("b")])
        await queue.finish(PARTIAL)
        await dispatcher.admit([cad("c", metadata=BULKY)] * 30)
        assert len(queue.jobs) == 2


@dispatching(max_queued=2, tokens="farm:one,trainer:two")
async def test_a_backlog_refuses_only_its_own_caller(dispatcher, queue):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(allowances, "_MOST_HELD_BYTES", 1 << 20)
        held = [await dispatcher.admit([cad(f"a{n}", metadata=BULKY) for n in range(90)], "farm")]
        with pytest.raises(QueueFull, match="90 of your items"):
            await dispatcher.admit([cad("b")], "farm")
        with pytest.raises(QueueFull, match="your work holds"):
            await dispatcher.admit([cad("a0")], "farm")
        held += [await dispatcher.admit([cad(code)], "trainer") for code in ("b", "a89")]
    assert [job.caller for job in queue.jobs[90:]] == ["trainer"] * 2


@dispatching(abandon_after=0)
async def test_work_leaves_the_line_of_each_caller_that_has_gone_and_not_come_back(dispatcher, queue):
    staying = await dispatcher.admit([cad("shared")], "staying")
    for caller, code in [("gone", "shared"), ("gone", "own"), ("retrying", "retried")]:
        await dispatcher.collect(await dispatcher.admit([cad(code)], caller, max_wait=0))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dispatcher.settings, "abandon_after", 3600)
        await dispatcher.collect(await dispatcher.admit([cad("lately")], "pausing", max_wait=0))
    retry = await dispatcher.admit([cad("retried")], "retrying")
    while dispatcher.health().depth["program"] > 3:  # noqa: ASYNC110
        await asyncio.sleep(0.05)
    assert (queue.withdrawn.count("gone"), {"staying", "pausing"} & {*queue.withdrawn}) == (2, set())
    await queue.finish(*[PARTIAL] * len(queue.jobs))
    assert [(await dispatcher.collect(batch))[0].reward for batch in (staying, retry)] == [0.5, 0.5]


@dispatching()
async def test_a_withdrawn_batch_leaves_at_once_but_for_what_another_awaits(dispatcher, queue):
    withdrawn, other = await dispatcher.admit([cad("a"), cad("b")]), await dispatcher.admit([cad("a")])
    dispatcher.withdraw(withdrawn)
    assert [result.detail for result in await dispatcher.collect(withdrawn)] == ["the work was withdrawn"] * 2
    assert (len(queue.withdrawn), dispatcher.health().depth["program"]) == (1, 1)
    await queue.finish(PARTIAL, PARTIAL)  # as if the second had started already
    assert (await dispatcher.collect(other))[0].reward == 0.5
    assert (await dispatcher.collect(await dispatcher.admit([cad("b")])))[0].cached


@dispatching()
async def test_a_fault_is_told_from_an_outage(dispatcher, queue):
    batch = await dispatcher.admit([cad("a"), cad("b")])
    first, second = (job.key for job in queue.jobs)
    queue.on_results([JobResult(first, None, "no room", outage=True), JobResult(second, None, "given up")])
    assert [result.status for result in await dispatcher.collect(batch)] == ["unavailable"] * 2
    assert batch.faulted == {1}
