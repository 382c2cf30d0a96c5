"""Load makes rewards late, and never different."""

import asyncio
import contextlib
import json
import os
import random
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from gaugeblock import Client
from tests.support.processes import deployment, eventually
from tests.support.samples import ENDLESS, RIGHT, TOO_THICK, cad, fresh, roundtrip
from tests.support.sampling import full_only, sized

BUDGET, KEPT = 1, sized(8, 40)
HALF_THE_BUDGET = f"import time\n{RIGHT}\nwhile time.process_time() < {BUDGET / 2}:\n    pass"


@pytest.fixture(scope="module")
def hasty():
    settings = {"exec_timeout": BUDGET, "max_wait": 3, "body_timeout": 1, "cache_size": KEPT}
    with deployment("rq", sized(1, 2), **settings) as server:
        yield server


def test_a_step_with_endless_loops_is_scored_whole_and_redis_stays_bounded(hasty):
    loops = [(fresh(ENDLESS), 0) for _ in range(sized(4, 51))]
    plates = [(fresh(code), reward) for code, reward in [(RIGHT, 1), (TOO_THICK, 0.8889)] * sized(4, 10)]
    rng = random.Random(0)
    step = loops + rng.choices(plates, k=sized(128, 1024) - len(loops))
    rng.shuffle(step)
    with Client(hasty.url) as client:
        results = client.score_many(submission for submission, _ in step)
    assert [result.reward for result in results] == [reward for _, reward in step]
    assert hasty.metric('results_total{caller="anonymous",kind="cad",outcome="",status="unavailable"}') > 0
    assert len(hasty.redis.connection.keys("*:verdict:*")) == KEPT
    assert eventually(lambda: not hasty.redis.connection.keys("rq:job:*"))


def test_fourfold_oversubscription_changes_no_reward(hasty):
    programs = {HALF_THE_BUDGET: "pass"} | sized({}, {ENDLESS: "timeout"})
    core = min(os.sched_getaffinity(0))
    with contextlib.ExitStack() as stack, Client(hasty.url) as client:
        crowded = hasty.worker.descendants()
        stack.callback(lambda: [p.cpu_affinity(os.sched_getaffinity(0)) for p in hasty.worker.descendants()])
        for _ in range(4):
            hog = stack.enter_context(
                subprocess.Popen([sys.executable, "-c", ENDLESS], start_new_session=True)
            )
            stack.callback(hog.kill)
            crowded.append(psutil.Process(hog.pid))
        for process in crowded:
            process.cpu_affinity([core])
        results = client.score_many(map(fresh, programs))
    assert results[0].timing.run_ms > BUDGET * 1000, "the load was not real"
    assert [result.outcome for result in results] == list(programs.values())


def test_a_frozen_machine_changes_no_reward(hasty):
    with Client(hasty.url) as client, ThreadPoolExecutor() as pool:
        # Short enough to fit beside the quarter second that a freeze can cost.
        in_flight = pool.submit(client.score_many, [fresh() for _ in range(12)])
        eventually(lambda: hasty.info()["queued"]["cad"])
        frozen = hasty.worker.descendants()
        for method in ("suspend", "resume"):
            for process in frozen:
                with contextlib.suppress(psutil.NoSuchProcess):
                    getattr(process, method)()
            time.sleep(2 * BUDGET if method == "suspend" else 0)
        assert [result.reward for result in in_flight.result()] == [1] * 12


def connect(server):
    return socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2])), timeout=60)


HEAD = b"POST /score HTTP/1.1\r\nHost: test\r\nContent-Type: application/json\r\n"


@pytest.mark.parametrize(
    ("sent", "answer"),
    [(b"", b""), (HEAD, b""), (HEAD + b"Content-Length: 100\r\n\r\n{", b"HTTP/1.1 408")],
    ids=["silent", "slow head", "slow body"],
)
def test_a_slow_request_is_dropped(hasty, sent, answer):
    with connect(hasty) as connection:
        connection.sendall(sent)
        assert connection.recv(12) == answer


def test_endless_headers_are_refused(embedded):
    with connect(embedded) as connection:
        connection.sendall(HEAD + b"X-Filler: ")
        with pytest.raises(ConnectionError):
            connection.sendall(b"a" * (64 << 20))


@pytest.mark.parametrize("count", [512, full_only(4096)])
def test_many_connections_at_once_are_all_served(embedded, count):
    port = int(embedded.url.rpartition(":")[2])

    async def ask(connection, number):
        body = json.dumps(roundtrip(f"{number:08}") if number % 2 else cad()).encode()
        reader, writer = connection
        writer.write(HEAD + b"Connection: close\r\nContent-Length: %d\r\n\r\n" % len(body) + body)
        response = await reader.read()
        writer.close()
        return json.loads(response.partition(b"\r\n\r\n")[2])["reward"]

    async def crowd():
        connections = await asyncio.gather(
            *(asyncio.open_connection("127.0.0.1", port) for _ in range(count))
        )
        return await asyncio.gather(*map(ask, connections, range(count)))

    assert asyncio.run(crowd()) == [1, 0.75] * (count // 2)


@pytest.mark.full
def test_schemathesis_finds_no_server_error(embedded, tmp_path):
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{embedded.url}/openapi.json"]
    command += ["--checks=not_a_server_error,response_schema_conformance", "--seed=1", "--max-examples=20"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "passed" in done.stdout
