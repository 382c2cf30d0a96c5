"""Two callers on the same slots. On RQ, each has a front door of its own."""

import contextlib
import itertools
import json
import statistics
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx

from benchmarks import workload
from benchmarks.turns import DEFAULTS, SLOTS, report, require_same, take_turns, verdicts
from gaugeblock import Client
from tests.support.processes import LaneWorker, RedisServer, Server, eventually
from tests.support.samples import ROOT

# Each caller's token is its name. Unequal, so that the slots must keep changing caller.
WEIGHTS = {"farm": 1, "trainer": 3}


@contextlib.contextmanager
def clients(queue, *, shared):
    """A client for each caller."""
    worker, door = "gaugeblock_workers.rq_worker", "gaugeblock_service"
    if not shared:
        worker = door = "benchmarks.unshared"
    env = DEFAULTS | {"PYTHONPATH": ":".join([str(ROOT), *sys.path])}
    settings = {"cache": False, "abandon_after": 0, "max_wait": 3600}
    settings["tokens"] = ",".join(f"{name}:{name}" for name in WEIGHTS)
    settings["weights"] = ",".join(f"{name}={weight}" for name, weight in WEIGHTS.items())
    with contextlib.ExitStack() as stack:

        def serve(**more):
            return stack.enter_context(Server([sys.executable, "-m", door], env, **settings, **more))

        if queue == "rq":
            url = stack.enter_context(RedisServer()).url
            for lane in ["program"] * SLOTS + ["text"]:
                stack.enter_context(LaneWorker(url, lane, worker, env, nice=10))
            doors = [serve(redis_url=url) for _ in WEIGHTS]
        else:
            doors = [serve(slots=SLOTS)] * len(WEIGHTS)
        found = {
            name: stack.enter_context(Client(server.wait_for().url, token=name))
            for name, server in zip(WEIGHTS, doors, strict=True)
        }
        eventually(lambda: all(client.info()["slots"] == SLOTS for client in found.values()))
        yield found


def cycled(answers, count):
    return workload.submissions(itertools.islice(itertools.cycle(answers), count))


@contextlib.contextmanager
def backlog(client, caller, submissions):
    """Until the block ends. Gives a growing list of when each answer was done, and how long it ran."""
    done, leaving = [], threading.Event()
    headers = {"authorization": f"Bearer {caller}", "accept": "application/x-ndjson"}

    def read():
        options = {"json": {"items": submissions}, "headers": headers, "timeout": 600, "trust_env": False}
        with httpx.stream("POST", f"{client.url}/score/batch", **options) as response:
            for line in response.raise_for_status().iter_lines():
                done.append((time.perf_counter(), json.loads(line)["timing"]["run_ms"] / 1000))
                if leaving.is_set():
                    return
        sys.exit(f"The backlog of {caller} ran dry too soon.")

    with ThreadPoolExecutor() as pool:
        reading = pool.submit(read)
        try:
            eventually(lambda: done or reading.done())
            yield done
        finally:
            leaving.set()
        reading.result()
    eventually(lambda: not client.info()["callers"][caller]["queued"])


def compare_group(answers, rounds, size, callers):
    def group_seconds():
        seconds = []
        for start in range(0, 40, 8):
            time.sleep(0.5)
            group = cycled(answers[start:] + answers, 8)
            started = time.perf_counter()
            verdicts(callers["trainer"], group)
            seconds.append(time.perf_counter() - started)
        return statistics.median(seconds)

    def behind():
        with backlog(callers["farm"], "farm", cycled(answers, size)):
            return group_seconds()

    idle, crowded = zip(*((group_seconds(), behind()) for _ in range(rounds)), strict=True)
    report(f"A group of 8 behind {size:,} answers, against idle", crowded, idle, at_most=3)


def compare_shares(answers, size, callers):
    """By the run times in the results, and not by the service's own accounts."""
    # An import that the guard does not know needs a fresh fork, so that the farm's answers take longer.
    work = {"farm": [(f"{code}\nimport os", spec) for code, spec in answers], "trainer": answers}
    with contextlib.ExitStack() as stack:
        done = {
            name: stack.enter_context(backlog(callers[name], name, cycled(work[name], size)))
            for name in WEIGHTS
        }
        time.sleep(5)  # past what the later caller had saved up
        started = time.perf_counter()
        time.sleep(size / 100)
        used = {name: sum(ran for at, ran in done[name].copy() if at > started) for name in WEIGHTS}
    off = max(
        abs(used[name] / sum(used.values()) / (weight / sum(WEIGHTS.values())) - 1)
        for name, weight in WEIGHTS.items()
    )
    verdict, seconds = "met" if off <= 0.1 else "MISSED", " and ".join(f"{s:.3g}" for s in used.values())
    measure = "Furthest from its share, at 1 to 3, %"
    print(f"{measure:<50}{100 * off:6.1f} {'':<17}<= 10   {verdict:<7}{seconds} s")


def compare_throughput(answers, rounds, size, shared, unshared):
    def both_busy(callers):
        with ThreadPoolExecutor() as pool:
            calls = [
                pool.submit(verdicts, callers[name], cycled(answers, weight * size // 40))
                for name, weight in WEIGHTS.items()
            ]
        return [verdict for call in calls for verdict in call.result()]

    # Many turns, since each varies by more than the target allows.
    seconds, got = take_turns(
        8 * rounds, shared=lambda: both_busy(shared), unshared=lambda: both_busy(unshared)
    )
    require_same(got["shared"], got["unshared"])
    measure = "Answers a second of two callers, against unshared"
    report(measure, seconds["unshared"], seconds["shared"], at_least=0.97, per=len(got["shared"]))


def compare(queue, answers, rounds, size):
    print(f"Shares on the {queue} queue")
    with clients(queue, shared=True) as shared, clients(queue, shared=False) as unshared:
        for client in (*shared.values(), *unshared.values()):
            verdicts(client, cycled(answers, 24))
        compare_group(answers, rounds, size, shared)
        compare_shares(answers, size, shared)
        compare_throughput(answers, rounds, size, shared, unshared)
