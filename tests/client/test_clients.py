"""The three scorers, against the real service."""

import asyncio
import multiprocessing
import pickle
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gaugeblock
from gaugeblock import (
    AsyncClient,
    CadSubmission,
    Client,
    GaugeblockError,
    InvalidSubmission,
    PlateSpec,
    RoundtripSubmission,
    Unavailable,
)
from gaugeblock_service import LocalScorer
from tests.support.clients import Blocking, blocking_async_client
from tests.support.processes import Server, eventually, free_port, running_program
from tests.support.samples import RIGHT, SPEC, TOO_THICK, cad, marked, roundtrip, slow
from tests.support.sampling import full_only, sized


@pytest.fixture(params=[Client, blocking_async_client], ids=["sync", "async"])
def connect(request):
    return request.param


@pytest.fixture(
    params=[
        pytest.param(name, marks=pytest.mark.xdist_group(group))
        for name, group in {"sync": "embedded", "async": "embedded", "local": "rq"}.items()
    ]
)
def scorer(request):
    if request.param == "async":
        return Blocking(AsyncClient(request.getfixturevalue("embedded").url))
    return request.getfixturevalue("local" if request.param == "local" else "client")


def test_the_public_surface():
    assert set(gaugeblock.__all__) >= {
        *("AsyncClient", "Client", "CadSubmission", "RoundtripSubmission", "Submission", "PlateSpec"),
        *("Result", "Check", "Timing", "GaugeblockError", "InvalidSubmission", "Unauthorized", "Unavailable"),
        *("Reference", "ShapeSubmission"),
    }
    assert all(hasattr(gaugeblock, name) for name in gaugeblock.__all__)


def test_every_way_to_ask(scorer):
    assert scorer.score_cad(RIGHT, spec="plate-01").reward == 1
    assert scorer.score_cad(TOO_THICK, PlateSpec(**SPEC), scorer="0.5.0").reward == 0.9
    assert scorer.score_cad(RIGHT, {name: np.float32(value) for name, value in SPEC.items()}).reward == 1
    assert scorer.score(CadSubmission(completion=None, spec="plate-01", id="a")).id == "a"
    assert scorer.score(RoundtripSubmission(original="ab", sender=None, text="ab")).reward == 1
    assert scorer.score_roundtrip("a\ud800", sender="<code>a</code>", receiver="a\ud800").reward == 0.75
    assert scorer.ready()
    assert scorer.info()["slots"] == (sized(1, 2) if isinstance(scorer, LocalScorer) else 2)


def test_the_callers_mistake_raises_and_names_the_field(scorer):
    with pytest.raises(InvalidSubmission, match=r"spec\.width"):
        scorer.score_cad(RIGHT, {**SPEC, "width": float("nan")})


def test_many_results_keep_their_order_and_their_own_status(scorer):
    items = [roundtrip(f"message {number}", id=str(number)) for number in range(5000)]
    items[7], items[4500] = cad(spec="plate-99", id="7"), cad(object(), id="4500")
    results = scorer.score_many(iter(items))
    assert [result.id for result in results] == [str(number) for number in range(5000)]
    assert {int(result.id): result.status for result in results if not result.reward} == {
        7: "invalid",
        4500: "invalid",
    }
    assert scorer.score_many([]) == []


def test_a_reply_larger_than_any_body_is_still_scored(scorer):
    huge = "x" * (33 << 20)
    results = scorer.score_many([cad([{"role": "assistant", "content": huge}]), roundtrip(code=huge), cad()])
    assert [(r.reward, r.outcome) for r in results] == [(0, "too_large"), (0, "too_large"), (1, "pass")]


@pytest.fixture(scope="module")
def small(rq):
    with Server(redis_url=rq.redis.url, max_batch=3).wait_for() as server:
        yield server


def test_batches_shrink_to_the_services_limits(connect, small):
    results = connect(small.url).score_many(roundtrip(f"message {n}") for n in range(20))
    assert [result.outcome for result in results] == ["compressed"] * 20


def test_an_outage_is_never_a_zero(connect):
    url = f"http://127.0.0.1:{free_port()}"
    with pytest.raises(Unavailable, match="ConnectError"):
        connect(url, deadline=0.5).score(cad())
    skipped = connect(url, deadline=0.2, on_unavailable="skip").score(cad(id="a"))
    assert (skipped.status, skipped.reward, skipped.id) == ("unavailable", None, "a")
    assert [result.reward for result in connect(url, deadline=0.2).score_many([cad(), cad()])] == [None, None]
    assert not connect(url).ready(wait=0.3)


@pytest.mark.parametrize("connect", [Client, full_only(blocking_async_client)], ids=["sync", "async"])
def test_slow_work_is_late_not_lost_even_across_a_restart(connect, rq):
    with Server(redis_url=rq.redis.url).wait_for() as door, ThreadPoolExecutor() as pool:
        client, submission = connect(door.url), marked(2)
        one, many = pool.submit(client.score, submission), pool.submit(client.score_many, [submission, cad()])
        eventually(lambda: door.metric("joins_total"))  # so both requests are open
        running_program(rq.worker)
        door.stop(signal.SIGKILL)
        door.command.append("--max-wait=0.3")
        door.start()
        assert [result.reward for result in (one.result(), *many.result())] == [1, 1, 1]
        assert door.metric('results_total{caller="anonymous",kind="cad",outcome="pass"') >= 2

        late = 'results_total{caller="anonymous",kind="cad",outcome="",status="unavailable"}'
        before = door.metric(late)
        one, many = pool.submit(client.score, slow(1)), pool.submit(client.score_many, [slow(1), cad()])
        assert [result.reward for result in (one.result(), *many.result())] == [1, 1, 1]
        assert door.metric(late) >= before + 2


def test_settings_come_from_the_environment_and_proxies_do_not(connect, embedded, monkeypatch):
    monkeypatch.setenv("GAUGEBLOCK_URL", f" {embedded.url.removeprefix('http://')}/\n")
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{free_port()}")
    monkeypatch.delenv("NO_PROXY", raising=False)
    monkeypatch.delenv("no_proxy", raising=False)
    assert connect().ready()
    assert not connect(trust_env=True).ready()


def test_a_wrong_url_is_told_at_once(connect, embedded):
    with pytest.raises(GaugeblockError, match="404"):
        connect(f"{embedded.url}/v1").score(cad())
    with pytest.raises(GaugeblockError, match="should look like"):
        connect("redis://127.0.0.1")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("kind", [Client, AsyncClient])
def test_a_used_client_survives_pickling_and_a_fork(kind, embedded):
    def reward(client):
        return (client if kind is Client else Blocking(client)).score(roundtrip("abcd")).reward

    client = kind(embedded.url)
    assert reward(client) == reward(pickle.loads(pickle.dumps(client))) == 0.5
    forking = multiprocessing.get_context("fork")
    shared = forking.Value("d")
    child = forking.Process(target=lambda: setattr(shared, "value", reward(client)))
    child.start()
    child.join()
    assert shared.value == reward(client) == 0.5


@pytest.mark.parametrize("count", [512, full_only(4096)])
def test_many_concurrent_calls_finish(embedded, count):
    async def step():
        async with AsyncClient(embedded.url) as client:
            return await asyncio.gather(*(client.score(roundtrip(f"{n:08}")) for n in range(count)))

    assert [result.reward for result in asyncio.run(step())] == [0.75] * count
