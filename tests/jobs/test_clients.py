"""Jobs from Python, and from `gaugeblock score`."""

import signal

import pytest

from gaugeblock import InvalidSubmission, Unavailable, UnknownJob
from gaugeblock_evaluation import as_jobs
from tests.support.clients import with_each_client
from tests.support.commands import gaugeblock, load_rows, words, write_rows
from tests.support.processes import GAUGEBLOCK, Process, Server, eventually
from tests.support.samples import cad, roundtrip, slow

TRIPS = [roundtrip(f"{number:08}", id=str(number)) for number in range(1100)]


@with_each_client
def test_results_come_in_input_order_or_as_they_finish(connect, embedded):
    job = connect(embedded.url).submit_job([cad(id="first"), *TRIPS, cad(spec="plate-99", id="last")])
    later = connect(embedded.url)
    results = later.job_results(job.id)
    assert [result.id for result in results] == ["first", *(trip["id"] for trip in TRIPS), "last"]
    assert [result.reward for result in results] == [1, *[0.75] * 1100, None]
    assert (later.job(job).state, later.job(job).done) == ("done", 1102)
    tail = list(later.stream_job(job, after=1100))
    assert [result for _, result in tail] == [results[index] for index, _ in tail]
    assert len(tail) == 2
    later.cancel_job(job, forget=True)
    with pytest.raises(UnknownJob):
        later.job_results(job)


def test_a_wait_that_runs_out_leaves_the_job_and_a_cancelled_item_is_no_zero(client):
    job = client.submit_job([roundtrip("abcd"), slow(1)])
    client.deadline = 0.2
    with pytest.raises(Unavailable):
        client.job_results(job)
    client.deadline = 600
    assert next(client.stream_job(job))[0] == 0
    assert client.cancel_job(job).state == "cancelled"
    assert [(r.status, r.reward) for r in client.job_results(job)] == [("scored", 0.5), ("unavailable", None)]


@pytest.mark.parametrize(
    ("items", "key", "named"),
    [([cad(), cad(object())], None, "item 1"), ([{}] * 4097, None, "max_batch"), ([], "clé", "ASCII")],
    ids=["item", "size", "key"],
)
def test_what_cannot_be_one_job_is_named(client, items, key, named):
    with pytest.raises(InvalidSubmission, match=named):
        client.submit_job(items, idempotency_key=key)


def verdicts(path):
    return [{**row, "timing": None, "cached": None} for row in load_rows(path)]


def test_a_file_gets_the_same_rows_as_jobs_also_when_it_is_resumed(embedded, tmp_path, monkeypatch):
    monkeypatch.setattr(as_jobs, "_LOT_ROWS", 8)
    answers = write_rows(
        tmp_path / "answers.jsonl", [*TRIPS[:10], "{broken", cad(), cad(spec="plate-99"), *TRIPS[10:20]]
    )
    plain, out = tmp_path / "plain.jsonl", tmp_path / "out.jsonl"
    posts = 'requests_total{caller="anonymous",route="/jobs",'
    before = embedded.metric(posts)
    gaugeblock("score", answers, "--url", embedded.url, "--out", plain)
    for kept in (0, 9):
        out.write_bytes(b"".join(plain.read_bytes().splitlines(keepends=True)[:kept]))
        assert gaugeblock("score", answers, "--url", embedded.url, "--out", out, "--jobs").exit_code == 3
        assert verdicts(out) == verdicts(plain)
    assert embedded.metric(posts) == before + 3 + 2


def test_jobs_need_a_service(tmp_path):
    refused = gaugeblock("score", write_rows(tmp_path / "answers.jsonl", TRIPS[:1]), "--jobs")
    assert refused.exit_code == 2
    assert "--url" in words(refused.stderr)


@pytest.mark.full
def test_a_killed_command_collects_what_was_scored_while_it_was_away(rq, tmp_path):
    answers, out = (
        write_rows(tmp_path / "answers.jsonl", [slow(0.3) for _ in range(30)]),
        tmp_path / "out.jsonl",
    )
    with Server(redis_url=rq.redis.url, cache=False, abandon_after=0).wait_for() as door:
        command = ["score", answers, "--url", door.url, "--out", out, "--jobs"]
        with Process([*GAUGEBLOCK, *command]) as first:
            eventually(lambda: door.metric("results_total"))
            first.stop(signal.SIGKILL)
        eventually(lambda: door.metric("results_total") == 30)
        assert len(load_rows(out)) < 30
        assert gaugeblock(*command).exit_code == 0
        assert [row["reward"] for row in load_rows(out)] == [1] * 30
        assert door.metric("results_total") == 30


@pytest.mark.full
def test_a_file_larger_than_the_room_for_jobs_is_sent_as_room_comes_free(rq, tmp_path, monkeypatch):
    monkeypatch.setattr(as_jobs, "_LOT_ROWS", 200)
    answers, out = write_rows(tmp_path / "answers.jsonl", TRIPS), tmp_path / "out.jsonl"
    with Server(
        redis_url=rq.redis.url, job_storage_mb=1, env={"GAUGEBLOCK_TOKENS": "small:room"}
    ).wait_for() as door:
        monkeypatch.setenv("GAUGEBLOCK_TOKEN", "room")
        assert gaugeblock("score", answers, "--url", door.url, "--out", out, "--jobs").exit_code == 0
        assert any(event["status"] == 429 for event in door.events("request"))
    assert [row["reward"] for row in load_rows(out)] == [0.75] * 1100
