"""What is kept for the page, in memory and on a real Redis."""

import json
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaugeblock import Result
from gaugeblock.limits import KIB, MIB
from gaugeblock.submissions import parse_submission
from gaugeblock_service.page import answers, history
from gaugeblock_service.page.shelves import Shelves, survivors
from gaugeblock_service.page.stores import SHELF_SECONDS, MemoryStore, RedisStore
from gaugeblock_service.queues.base import Usage
from tests.support.parts import part
from tests.support.processes import RedisServer
from tests.support.samples import RIGHT, cad


@pytest.fixture(scope="module")
def redis_server():
    with RedisServer() as server:
        yield server


@pytest.fixture
def connection(redis_server):
    redis_server.connection.flushall()
    return redis_server.connection


@pytest.fixture(params=["memory", "redis"])
def store(request, connection):
    return MemoryStore() if request.param == "memory" else RedisStore(connection)


def result(outcome="pass", reward=1.0, kind="cad", **fields):
    return Result(kind=kind, status="scored", outcome=outcome, reward=reward, metrics={"built": 1}, **fields)


def answer(at, submission=None, most_bytes=MIB, **fields):
    submission = parse_submission(submission or cad())
    seen = answers.Seen(at, submission, result(kind=submission.kind, id=str(at), **fields))
    return answers.to_keep(seen, most_bytes)


def shown(kept):
    return answers.to_show(json.loads(kept.parts[answers.record_name(kept.entry["key"])]))


def noise(size, seed=0):
    """A comment that compresses badly."""
    return f"# {random.Random(seed).randbytes(size // 2).hex()}\n"


def test_results_of_two_front_doors_add_up_and_their_view_of_the_load_does_not(store):
    before, after = {"trainer": Usage(0, 100.0)}, {"trainer": Usage(30, 103.0)}
    for reward in (0.25, 0.5):
        tally = history.Tally()
        tally.count("trainer", result("partial", reward, timing={"queued_ms": reward * 4000}))
        history.write(store, [(0, tally.sums(before, after, seconds=2))])
    for window in history.WINDOWS.values():
        [row] = history.read(store, window)["results"]
        assert (row["caller"], row["kind"], row["outcome"]) == ("trainer", "cad", "partial")
        assert (sum(row["counts"]), sum(row["rewards"])) == (2, 0.75)
    lately = history.read(store, history.WINDOWS["5m"])["lately"]["trainer"]
    assert (lately["slots"], lately["queued"], lately["wait"]) == (1.5, 30, 1.5)


def test_a_result_is_charted_when_it_came_however_late_it_is_written(store):
    tally = history.Tally()
    tally.count("trainer", result())
    came = store.now() - 1800
    history.write(store, [(1800, tally.sums({}, {}, 1))])
    assert history.read(store, history.WINDOWS["5m"])["results"] == []
    hour = history.read(store, history.WINDOWS["1h"])
    starts = hour["start"] + hour["results"][0]["counts"].index(1) * hour["step"]
    assert starts - hour["step"] < came < starts + hour["step"]


def test_a_count_of_slot_time_that_starts_again_is_no_negative_use():
    sums = history.Tally().sums({"trainer": Usage(0, 500.0)}, {"trainer": Usage(0, 1.0)}, 1)
    assert min(sums.values()) > 0


def test_a_rare_failure_outlives_a_flood_and_what_leaves_is_gone(store):
    shelves, rare, first = Shelves(store, 5, MIB), answer(0, outcome="crashed"), answer(1)
    shelves.put("trainer", [rare, first])
    for at in range(2, 20, 3):
        shelves.put("trainer", [answer(at + more) for more in range(3)])
    assert [entry["id"] for entry in shelves.entries("trainer")] == ["19", "18", "17", "16", "0"]
    assert shelves.part("trainer", answers.record_name(rare.entry["key"]))["result"]["outcome"] == "crashed"
    assert shelves.part("trainer", answers.record_name(first.entry["key"])) is None
    assert shelves.entries("evals") == []


def test_answers_share_a_reference_and_it_leaves_with_the_last_of_them(store):
    shelves, reference = Shelves(store, 3, MIB), noise(400 * KIB)
    sharing = [answer(at, part(reference=reference)) for at in range(3)]
    shelves.put("trainer", sharing)
    [name] = [name for name in sharing[0].parts if name.startswith("reference")]
    assert len(shelves.entries("trainer")) == 3
    shelves.put("trainer", [answer(at, part()) for at in (3, 4)])
    assert shelves.part("trainer", name) == {"code": reference}
    shelves.put("trainer", [answer(5, part())])
    assert shelves.part("trainer", name) is None


def test_redis_holds_no_more_than_the_stated_size_and_forgets_it_all_in_time(connection):
    store = RedisStore(connection)
    for at in range(30):
        Shelves(store, 200, MIB).put("trainer", [answer(at, part(noise(50 * KIB, at), noise(99 * KIB, -at)))])
    [shelf] = connection.keys()
    assert 200 * KIB < sum(map(len, connection.hvals(shelf))) < MIB
    history.write(store, [(0, {"watched": 1})])
    assert len(lives := [connection.ttl(key) for key in connection.keys("*")]) == 1 + len(history.WINDOWS)
    assert all(0 < seconds <= SHELF_SECONDS + 900 for seconds in lives)


def test_front_doors_that_write_at_once_leave_an_index_that_matches_the_shelf(connection):
    def write(door):
        for at in range(door, 60, 3):
            Shelves(RedisStore(connection), 10, MIB).put("trainer", [answer(at)])

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(write, range(3)))
    entries = Shelves(RedisStore(connection), 10, MIB).entries("trainer")
    assert len(entries) == 10
    names = {name.decode() for name in connection.hkeys(*connection.keys())}
    assert names == {"index", *(answers.record_name(entry["key"]) for entry in entries)}


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.integers(1, 50), st.integers(0, 3)), max_size=40),
    st.integers(1, 20),
    st.integers(1, 600),
)
def test_survivors_fit_both_bounds_and_are_the_newest_of_their_outcome(rows, most, most_bytes):
    entries = [
        {
            "key": at,
            "kind": "cad",
            "outcome": outcome,
            "sizes": {at: size, f"reference {shared}": 40 * shared},
        }
        for at, (outcome, size, shared) in enumerate(rows)
    ]

    def fit(some):
        sizes = {name: size for entry in some for name, size in entry["sizes"].items()}
        return len(some) <= most and sum(sizes.values()) <= most_bytes

    kept = survivors(entries, most, most_bytes)
    assert fit(kept)
    assert kept == entries or not fit(entries)
    for outcome, count in Counter(entry["outcome"] for entry in kept).items():
        had, has = ([each for each in some if each["outcome"] == outcome] for some in (entries, kept))
        assert has == had[-count:]


def test_the_program_is_found_in_a_chat_as_the_scorer_finds_it():
    reply = f"<think>```python\nwrong = 1\n```</think>Here:\n```python\n{RIGHT}\n```"
    chat = [{"role": "user", "content": "A plate, please."}, {"role": "assistant", "content": reply}]
    seen = shown(answer(0, cad(chat)))
    assert (seen["program"], seen["texts"], seen["undrawable"]) == (RIGHT, {"completion": reply}, "")


def test_a_huge_reply_keeps_both_ends_and_says_what_is_lost():
    seen = shown(answer(0, cad(f"start{'x' * 900_000}end")))
    assert seen["texts"]["completion"].replace("x", "") == "start\n[700,008 characters are left out]\nend"
    assert "too long" in seen["undrawable"]


def test_an_answer_is_kept_without_a_reference_that_would_fill_the_shelf():
    kept = answer(0, part(reference=noise(600 * KIB)))
    assert sum(kept.entry["sizes"].values()) < 10 * KIB
    assert "recent_mb" in shown(kept)["undrawable"]
