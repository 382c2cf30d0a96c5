"""The lines and leases on a real Redis, with the test as front door and worker."""

import datetime
import threading
import time

import pytest
import rq

from gaugeblock_workers import broker
from gaugeblock_workers.lines import Lines
from gaugeblock_workers.recovery import Sweeper
from gaugeblock_workers.rq_worker import SlotWorker
from gaugeblock_workers.slot import TextSlot
from tests.support.processes import RedisServer


@pytest.fixture(scope="module")
def server():
    with RedisServer() as server:
        yield server


@pytest.fixture
def lines(server):
    server.connection.flushall()
    lines = Lines("text", server.connection)
    for door in ("east", "west"):
        lines.survey(door, 600)
    return lines


def place(lines, caller, ids, door="east", weight=1):
    jobs = {id: lines.queue.create_job("score", job_id=id, retry=rq.Retry(1)) for id in ids}
    return lines.place(door, caller, weight, jobs)


def take_all(lines):
    return [(job.caller, job.id) for job in iter(lambda: lines.take("worker", None, 0.01), None)]


def test_callers_get_time_by_weight_whichever_door_they_use(lines):
    place(lines, "quick", [f"q{n}" for n in range(300)], "east")
    place(lines, "slow", [f"s{n}" for n in range(100)], "west", weight=3)
    longest = 0
    for _ in range(60):
        started = time.monotonic()
        job = lines.take("worker", None, 1)
        time.sleep(0.001 if job.caller == "quick" else 0.01)
        lines.finish("worker", job, "", None)
        longest = max(longest, time.monotonic() - started)
    usage = lines.survey("east", 600).usage
    assert usage["slow"].slot_seconds / 3 == pytest.approx(usage["quick"].slot_seconds, abs=longest)
    assert usage["quick"].slot_seconds > 0
    assert [usage["quick"].queued + usage["slow"].queued, usage["slow"].running] == [340, 0]


def test_a_long_job_counts_before_it_ends(lines):
    place(lines, "farm", "a")
    lines.take("worker", None, 1)
    time.sleep(0.05)
    lines.charge("worker", "farm")
    queued, seconds, running = lines.survey("east", 600).usage["farm"]
    assert (queued, seconds >= 0.05, running) == (0, True, 1)


def test_equal_work_runs_once_in_the_first_turn_of_any_caller(lines):
    assert place(lines, "farm", "abc") + place(lines, "trainer", "c", "west") == [b"new"] * 3 + [b"live"]
    taken = take_all(lines)
    assert ("trainer", "c") in taken[:2]
    assert [id for caller, id in taken if caller == "farm"] == ["a", "b"]


def test_work_stays_while_any_caller_at_any_door_awaits_it(lines, server):
    place(lines, "farm", "abc")
    place(lines, "farm", "a", "west")
    place(lines, "trainer", "b")
    lines.withdraw("east", "farm", "abc")
    assert sorted(server.connection.keys("rq:job:*")) == [b"rq:job:a", b"rq:job:b"]
    assert sorted(take_all(lines)) == [("farm", "a"), ("trainer", "b")]


def test_the_work_of_a_dead_front_door_is_dropped(lines, server):
    place(lines, "farm", [f"gone{n}" for n in range(600)] + ["retried"], "east")
    place(lines, "farm", ["retried"], "west")
    lines.survey("east", 0)
    assert take_all(lines) == [("farm", "retried")]
    assert server.connection.keys("rq:job:*") == [b"rq:job:retried"]
    assert lines.place("east", "farm", 1, {"gone0": None}) == [b"missing"]


def test_a_full_redis_can_still_be_emptied(lines, server):
    place(lines, "farm", "ab")
    job = lines.take("worker", None, 1)
    server.connection.config_set("maxmemory", 1)
    try:
        lines.finish("worker", job, "verdict", None)
        lines.withdraw("east", "farm", "b")
    finally:
        server.connection.config_set("maxmemory", 0)
    assert server.connection.keys("rq:job:*") == []


@pytest.mark.parametrize(("holder", "sweeper"), [(0, 60), (-60, 0), (60, -60)])
def test_leases_go_by_the_clock_of_redis(lines, server, monkeypatch, holder, sweeper):
    def set_clock(seconds):
        ahead = datetime.timedelta(seconds=seconds)
        monkeypatch.setattr("rq.utils.now", lambda: datetime.datetime.now(datetime.UTC) + ahead)

    def retries_after_a_sweep(lease):
        set_clock(holder)
        monkeypatch.setattr(worker, "get_heartbeat_ttl", lambda *_, **__: lease)
        worker.maintain_heartbeats(job, execution)
        set_clock(sweeper)
        server.connection.delete(broker.SWEEP_KEY)
        Sweeper(server.connection).sweep()
        return lines.survey("east", 600).retries

    place(lines, "farm", "a")
    worker = SlotWorker(TextSlot(), server.connection, threading.Event())
    job = lines.take(worker.name, None, 1)
    execution = worker.prepare_execution(job)
    worker.prepare_job_execution(job, remove_from_intermediate_queue=True)
    assert [retries_after_a_sweep(30), retries_after_a_sweep(0)] == [0, 1]
    assert take_all(lines) == [("farm", "a")]
