"""Parts die under load, and every request still ends with its right reward."""

import contextlib
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from gaugeblock import Client
from gaugeblock_workers.lines import Lines
from tests.support.load import Load
from tests.support.processes import Server, deployment, eventually, is_running, running_program
from tests.support.samples import cad, fresh, marked, slow
from tests.support.sampling import sized

SLOTS = sized(1, 2)


@pytest.fixture(scope="module")
def cluster():
    with deployment("rq", SLOTS) as server, Server(redis_url=server.redis.url).wait_for() as second:
        server.second = second
        yield server


def kill_one(owner, part, rng):
    with contextlib.suppress(psutil.NoSuchProcess):
        rng.choice(eventually(lambda: owner.parts(part))).kill()


@pytest.mark.full
def test_seeded_faults_under_load(cluster):
    rng = random.Random(2026)

    def restart(process):
        process.stop(signal.SIGKILL)
        process.start()

    def pause_redis():
        cluster.redis.popen.send_signal(signal.SIGSTOP)
        cluster.wait_for("/readyz", 503)
        time.sleep(3)  # past every lease
        cluster.redis.popen.send_signal(signal.SIGCONT)

    # A builder or a worker costs a slot's start, and the tests below kill both.
    parts = sized(["program", "inspector"], ["program", "inspector"] * 3 + ["builder", "worker"])
    faults = [
        *(lambda part=part: kill_one(cluster.worker, part, rng) for part in parts),
        lambda: restart(cluster.worker),
        lambda: restart(cluster.redis),
        lambda: restart(cluster),
        pause_redis,
    ]
    rng.shuffle(faults)
    with Load([cluster.url, cluster.second.url]) as load:
        for fault in [*faults, lambda: None]:
            eventually(lambda count=load.scored + 4: load.advanced_past(count))
            fault()
    cluster.wait_for()
    eventually(lambda: cluster.info()["slots"] == SLOTS == len(cluster.worker.parts("builder")))
    # Builders clean up after workers that were killed.
    eventually(lambda: len(list(cluster.worker.temp.iterdir())) == SLOTS)


@pytest.mark.parametrize("part", ["program", "builder"])
def test_the_embedded_queue_runs_a_killed_answer_again(embedded, part):
    counter = 'retries_total{what="fork"}' if part == "program" else 'restarts_total{part="builder"}'
    before = embedded.metric(counter)
    with ThreadPoolExecutor() as pool:
        in_flight = pool.submit(embedded.score, marked(2))
        program = running_program(embedded)
        (program if part == "program" else program.parent()).kill()
        assert in_flight.result()["reward"] == 1
    assert embedded.metric(counter) == before + 1


@pytest.mark.full
def test_a_builder_that_is_killed_while_it_starts_is_started_again():
    with Server(slots=1) as server:
        kill_one(server, "builder", random.Random(0))
        assert server.wait_for().score(cad())["reward"] == 1


@pytest.mark.full
def test_a_job_that_keeps_losing_its_worker_is_given_up(cluster):
    submission, counters = marked(9), ('retries_total{what="job"}', 'restarts_total{part="worker"}')
    before = {counter: cluster.metric(counter) for counter in counters}

    def given_up():
        response = cluster.post("/score", submission)
        assert response.status_code == 503
        return "given up" in response.json()["detail"]

    with ThreadPoolExecutor() as pool:
        in_flight = pool.submit(eventually, given_up, 300)
        for _ in range(4):
            program = running_program(cluster.worker)
            program.parent().parent().kill()
            eventually(lambda program=program: not is_running(program))
        in_flight.result()
    assert eventually(lambda: all(cluster.metric(counter) >= before[counter] + 3 for counter in counters))


def test_a_job_that_was_taken_but_never_started_is_put_back(cluster):
    eventually(lambda: cluster.info()["slots"] == SLOTS)
    with ThreadPoolExecutor() as pool:
        in_flight = pool.submit(cluster.batch, [slow(2, "") for _ in range(2 * SLOTS)])
        eventually(lambda: cluster.info()["callers"].get("anonymous", {}).get("running") == SLOTS)
        assert Lines("program", cluster.redis.connection).take("a worker that dies", None, 1)
        assert [result["outcome"] for result in in_flight.result()] == ["no_solid"] * 2 * SLOTS


def test_two_front_doors_share_one_build(cluster):
    submission = slow(1, "import os\nraise Exception(os.getpid())")
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda door: door.score(submission), [cluster, cluster.second])
    assert first["detail"] == second["detail"]
    cluster.score(finished := fresh())
    assert cluster.second.score(finished)["cached"]


def test_sigterm_drains_and_then_nothing_waits_for_a_worker(cluster):
    eventually(lambda: cluster.info()["slots"] == SLOTS == len(cluster.worker.parts("builder")))
    processes = cluster.worker.descendants()
    with ThreadPoolExecutor() as pool:
        in_flight = pool.submit(cluster.second.score, marked(2))
        running_program(cluster.worker)
        cluster.second.popen.terminate()
        assert cluster.worker.stop() == cluster.second.popen.wait(60) == 0
        assert in_flight.result()["reward"] == 1
    assert not [process for process in processes if is_running(process)]
    assert not list(cluster.worker.temp.iterdir())

    cluster.wait_for("/readyz", 503)
    refused = cluster.post("/score", fresh())
    assert (refused.status_code, refused.json()["detail"]) == (503, "no program worker is alive")
    assert cluster.http.get("/healthz").status_code == 200
    cluster.worker.start()
    with Client(cluster.url) as client:
        assert client.score(fresh()).reward == 1
    assert "redis-password-canary" not in cluster.log + cluster.worker.log + cluster.http.get("/info").text
