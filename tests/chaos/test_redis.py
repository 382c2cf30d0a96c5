"""Redis as deployments really set it up: short of memory or rights, shared, or with its workers suspended."""

import asyncio
import contextlib
import uuid

import pytest
from rq.suspension import resume, suspend

from gaugeblock.limits import KIB, MIB
from gaugeblock_service import doctor
from gaugeblock_service.page.stores import Change, RedisStore
from gaugeblock_service.settings import BadSettings, Settings
from gaugeblock_workers import broker
from gaugeblock_workers.jobs import LANES
from tests.support.doors import door_on, score, soon
from tests.support.processes import LaneWorker, RedisServer, eventually, free_port
from tests.support.samples import fresh, roundtrip
from tests.support.sampling import sized
from tests.support.shapes import CUBE, CUBE_STEP

RIGHTS = ["~gaugeblock-*", "~rq:*", "&gaugeblock-*", "+@all", "-@admin"]


@pytest.fixture(scope="module")
def server():
    with RedisServer() as server:
        yield server


def as_user(server, *rights):
    server.connection.execute_command("ACL", "SETUSER", name := uuid.uuid4().hex, "on", ">secret", *rights)
    return f"redis://{name}:secret@{server.url.partition('@')[2]}"


@contextlib.contextmanager
def with_room(connection, size):
    connection.config_set("maxmemory", connection.info("memory")["used_memory"] + size)
    try:
        yield
    finally:
        connection.config_set("maxmemory", 0)


def told_by_both(url):
    """What /readyz and doctor say."""
    with door_on(url) as door:
        return door.health().trouble(*LANES), doctor._redis(url).problem


@pytest.mark.parametrize(
    ("rights", "words"),
    [
        (["resetchannels", "~*", "+@all"], "channels"),
        ([*RIGHTS, "-subscribe"], "keys or commands"),
        ([*RIGHTS, "-@scripting"], "keys or commands"),
        ([*RIGHTS, "-@write"], "keys or commands"),
        ([right for right in RIGHTS if right != "~rq:*"], "keys or commands"),
        ([*RIGHTS, "resetpass", ">other"], "password"),
    ],
)
def test_missing_rights_are_named(server, rights, words):
    assert all(words in said for said in told_by_both(as_user(server, *rights)))


def test_a_replica_is_named(server):
    server.connection.replicaof("127.0.0.1", free_port())
    try:
        assert all("read-only replica" in said for said in told_by_both(server.url))
    finally:
        server.connection.replicaof("NO", "ONE")


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("redis://:canary@host/0?ssl=true", "rediss://"),
        ("rediss://:canary@host/0?ssl=True", "leave out ssl="),
        ("redis://:canary@host/0?ssl_cert_reqs=none", "rediss://"),
        ("redis://:canary@host/0?decode_responses=true", "decode_responses"),
        ("redis://:canary@host/0?timeout=5", "timeout"),
        ("redis://:canary@host/0?protocol=9", "option"),
        ("rediss://:canary@host/0?ssl_cert_reqs=sometimes", "option"),
        ("rediss://:canary@host/0?ssl_ca=file", "option"),
        ("redis://:canary@host/scores", "number"),
        ("redis://:can?canary=1@host/0", "percent-encoded"),
        ("host:6379", "should look like"),
    ],
)
def test_a_url_that_cannot_work_is_refused_without_its_password(url, words):
    with pytest.raises(BadSettings, match=words) as refusal:
        Settings.load(redis_url=url)
    assert "canary" not in str(refusal.value)


@pytest.mark.parametrize(
    "url", ["redis://host", "rediss://u:p@host:6380/2?ssl_cert_reqs=none", "unix:///run/redis.sock?db=1"]
)
def test_usual_urls_are_taken(url):
    assert Settings.load(redis_url=url).redis_url.get_secret_value() == url


def test_the_documented_rights_suffice_and_a_suspended_worker_waits_and_stops(server):
    url = as_user(server, *RIGHTS)

    async def check(door):
        await soon(lambda: not door.health().trouble("text"))
        assert doctor._redis(url).problem is None
        for change, reward in [(suspend, None), (resume, 0.75), (suspend, None)]:
            change(server.connection)
            await soon(lambda reward=reward: bool(reward) != bool(door.health().trouble("text")))
            [result] = await score(door, [roundtrip("12345678")] if reward else [roundtrip()])
            assert (result.reward, "rq suspend" in result.detail) == (reward, not reward)

    with LaneWorker(url, "text") as worker, door_on(url) as door, contextlib.ExitStack() as stack:
        stack.callback(resume, server.connection)
        asyncio.run(check(door))
        assert "rq suspend" in doctor._redis(url).problem
        assert worker.stop() == 0
        assert "Traceback" not in worker.log


@pytest.mark.full
def test_a_worker_that_cannot_publish_says_so_and_is_not_counted(server):
    with LaneWorker(as_user(server, "resetchannels", "~*", "+@all"), "text") as worker:
        [warning] = eventually(lambda: worker.events("cannot use Redis; trying on"))
        assert ("channels" in warning["problem"], broker.read_slots(server.connection)[0]) == (True, [])


def test_another_database_hears_no_verdict(rq):
    async def check(other):
        heard = other.queue.advanced_at.copy()
        assert await asyncio.to_thread(rq.batch, [fresh(), roundtrip(uuid.uuid4().hex)])
        await asyncio.sleep(0.1)
        assert other.queue.advanced_at == heard

    with door_on(rq.redis.url.removesuffix("/0") + "/1") as other:
        asyncio.run(check(other))


def test_a_batch_larger_than_maxmemory_is_scored_whole(rq):
    filler = sized(20, 5) * KIB
    items = [
        fresh("1 / 0\n# " + "".join(uuid.uuid4().hex for _ in range(filler // 32)))
        for _ in range(sized(100, 600))
    ]
    with with_room(rq.redis.connection, MIB):
        assert {(result["status"], result["reward"]) for result in rq.batch(items)} == {("scored", 0)}


def test_the_page_s_answers_never_take_the_room_that_scoring_needs(rq):
    store, connection = RedisStore(rq.redis.connection), rq.redis.connection
    with with_room(connection, MIB):
        for name in map(str, range(30)):
            store.change("hoarder", lambda _, name=name: Change({name: bytes(50 * KIB)}, ()))
        assert rq.wait_for().score(fresh())["reward"] == 1
    store.change("hoarder", lambda _: Change({"later": b"kept"}, ()))
    assert store.fetch("hoarder", "later") == b"kept"


@pytest.mark.full
def test_references_larger_than_maxmemory_are_all_used(rq):
    def item():
        step = CUBE_STEP.read_text().replace("DATA;", "DATA;" + f"\n/* {uuid.uuid4().hex} */" * 2500, 1)
        return {"kind": "shape", "completion": CUBE, "reference": {"step": step}}

    with with_room(rq.redis.connection, 2 * MIB):
        results = rq.batch([item() for _ in range(60)])
    assert [result["outcome"] or result["detail"] for result in results] == ["pass"] * 60


def test_what_cannot_fit_is_refused_at_once_by_name(rq):
    step = CUBE_STEP.read_text().replace("DATA;", f"DATA;\n/* {'x' * 4 * MIB} */", 1)
    large = {"kind": "shape", "completion": CUBE, "reference": {"step": step}}
    with with_room(rq.redis.connection, MIB):
        refused, scored = rq.batch([large, fresh()])
        assert (refused["status"], "maxmemory" in refused["detail"], scored["reward"]) == (
            "unavailable",
            True,
            1,
        )
    with with_room(rq.redis.connection, -MIB):
        rq.wait_for("/readyz", 503)
        refused = rq.post("/score", fresh())
        assert (refused.status_code, "maxmemory" in refused.json()["detail"]) == (503, True)
        assert "maxmemory" in doctor._redis(rq.redis.url).problem
    assert rq.wait_for().score(fresh())["reward"] == 1
    assert "Traceback" not in rq.worker.log
