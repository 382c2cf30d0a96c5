"""`gaugeblock eval`, against the real service. Only the model is scripted."""

import email.utils
import json
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from types import SimpleNamespace

import pytest

from gaugeblock import Client, Unavailable
from gaugeblock.tasks.roles import RECEIVER_PROMPT
from gaugeblock_evaluation.asking import model as asking
from tests.support.commands import gaugeblock, load_rows, words, write_rows
from tests.support.evals import dead_service
from tests.support.processes import eventually
from tests.support.sampling import full_only
from tests.support.scripted_model import scripted_model
from tests.support.shapes import CUBE_STEP

CUBE, HALF = (f"result = cq.Workplane().box(10, 10, {height}, centered=False)" for height in (10, 5))
PLATE = "result = cq.Workplane().box(80, 60, 6).faces('>Z').workplane().rarray(60, 40, 2, 2).hole(6.5)"
SIZE = {"requirements": [{"check": "size", "z": 10}]}


def task(name, label=SIZE, **columns):
    return {"id": name, "prompt": [{"role": "user", "content": name}], "label": json.dumps(label), **columns}


@pytest.fixture
def bench(embedded, tmp_path, monkeypatch):
    """`replies` gives each prompt's replies, turn by turn. One may be a function that gives it."""
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    tasks, out, replies = tmp_path / "tasks.jsonl", tmp_path / "results.jsonl", {}

    def script(first, *later):
        reply = replies[first][len(later) // 2]
        return reply() if callable(reply) else reply

    def command(*options):
        return [
            "eval",
            tasks,
            "--model",
            "m",
            "--base-url",
            model.url,
            "--out",
            out,
            "--url",
            embedded.url,
            *options,
        ]

    def run(*options):
        if not tasks.exists():
            write_rows(tasks, map(task, replies))
        return gaugeblock(*command(*options))

    def calls():
        return Counter(
            (each["messages"][0]["content"], len(each["messages"]) // 2) for each in model.requests
        )

    def column(*names):
        return [[row.get(name) for name in names] for row in load_rows(out)]

    with scripted_model(script) as model:
        yield SimpleNamespace(**locals())


def test_every_kind_is_asked_scored_reported_and_can_be_scored_again(bench, tmp_path, score):
    shutil.copy(CUBE_STEP, tmp_path)
    rows = [
        task("plate", {"spec": "plate-01", "scorer": "0.5.0"}, tier="L1"),
        task("shape", {"reference": "cube.step"}),
        task("part", {"kind": "part", "reference": {"code": CUBE}}, level=2, solution=CUBE),
        task("design"),
        task("trip", {"original": "abcd"}, text="abcd"),
    ]
    write_rows(bench.tasks, rows)
    bench.replies |= {"plate": [PLATE], "shape": [HALF], "part": [CUBE], "design": [None]}
    bench.replies |= {"trip": ["so: <code>a </code>"], RECEIVER_PROMPT: ["<text>abcd</text>"]}
    assert bench.run("--drawings").exit_code == 0
    expected = [["cad", 1], ["shape", 0.5], ["part", 1], ["design", 0], ["roundtrip", 0.5]]
    assert bench.column("kind", "reward") == bench.column("kind", "paid") == expected
    assert bench.column("task_id", "sample", "turns", "model", "finish_reason", "tier", "level")[:3:2] == [
        ["plate", 0, 1, "m", "stop", "L1", None],
        ["part", 0, 1, "m", "stop", None, 2],
    ]
    assert load_rows(bench.out)[2]["drawing"].startswith("<svg")
    relayed = [{"role": "system", "content": RECEIVER_PROMPT}, {"role": "user", "content": "a "}]
    assert relayed in [request["messages"] for request in bench.model.requests]
    assert "Saved when exact" in gaugeblock("report", bench.out).stdout

    moved = shutil.copy(bench.out, tmp_path.parent / f"{tmp_path.name}.jsonl")
    again = map(json.loads, score(moved).stdout.splitlines())
    assert [[row["kind"], row["reward"]] for row in again] == expected


@pytest.mark.parametrize(
    ("answers", "reward"), [([400], 0), ([500, "hi", 500, "hi"], 0), ([500, 500], None)], ids=str
)
def test_a_code_that_breaks_the_receiver_earns_zero_and_an_outage_nothing(bench, answers, reward):
    write_rows(bench.tasks, [task("trip", {"original": "abcd"})])
    bench.replies |= {"trip": ["<code>a</code>"], RECEIVER_PROMPT: [iter(answers).__next__]}
    bench.run("--retries", 0)
    assert bench.column("reward") == [[reward]]
    assert len(bench.model.requests) == 1 + len(answers)


def test_what_the_tasks_command_writes_is_read(bench):
    gaugeblock("tasks", "part", "--level", "1", "-n", "1", "-o", bench.tasks)
    [row] = load_rows(bench.tasks)
    bench.replies[row["prompt"][0]["content"]] = [row["solution"]]
    bench.run()
    assert bench.column("task_id", "level", "outcome") == [[row["id"], 1, "pass"]]
    assert bench.model.requests[0]["messages"] == row["prompt"]


def test_one_split_can_be_chosen(bench):
    write_rows(bench.tasks, [task("a", split="train"), task("b", split="test")])
    bench.replies["b"] = [CUBE]
    assert "no task left whose split is eval" in bench.run("--split", "eval").stderr
    bench.run("--split", "Test", "-n", 1)
    assert bench.column("task_id") == [["b"]]


def test_turns_end_at_a_pass_and_cost_a_penalty(bench):
    bench.replies |= {"right": [CUBE], "mended": ["\ud800 (", HALF, CUBE], "long": [HALF, 400]}
    assert bench.run("--turns", 4, "--feedback", "measurements").exit_code == 0
    assert bench.column("turns", "turn_outcomes", "turn_rewards", "reward", "paid", "completion") == [
        [1, ["pass"], [1], 1, 1, CUBE],
        [3, ["syntax_error", "partial", "pass"], [0, 0.05, 1], 1, 0.8, CUBE],
        [1, ["partial"], [0.05], 0.05, 0.05, HALF],
    ]
    _, mended, long = load_rows(bench.out)
    assert mended["earlier_turns"] == max((each["messages"] for each in bench.model.requests), key=len)[1:]
    assert "wanted z 10" in mended["earlier_turns"][-1]["content"].lower()
    assert long["ended_by"].startswith("HTTP 400")


def test_sampling_options_and_the_key_reach_the_server_and_the_key_no_file(bench, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-12345678\n")
    bench.replies["a"] = [(400, {"error": {"message": "no, sk-12345678"}})]
    options = "--samples 2 --temperature 0 --top-p 0.5 --max-tokens 9 --seed 7 --concurrency 1"
    done = bench.run(*options.split(), "--extra-body", '{"top_k": 3}')
    names = ("temperature", "top_p", "max_tokens", "top_k", "seed")
    assert [[each[name] for name in names] for each in bench.model.requests] == [
        [0, 0.5, 9, 3, 7],
        [0, 0.5, 9, 3, 8],
    ]
    assert bench.model.requests[0]["headers"]["Authorization"] == "Bearer sk-12345678"
    assert bench.column("api_error") == [["HTTP 400: no, [key]"]] * 2
    assert "sk-1" not in done.stderr


def ended(reason):
    return 200, {"choices": [{"finish_reason": reason, "message": {"content": ""}}]}


@pytest.mark.parametrize(
    "failure", [[500], [400], [(200, {"error": "busy"})], [(200, [])], [ended("error")], [HALF, 503]]
)
def test_a_failed_call_has_no_reward_and_alone_is_made_again(bench, failure):
    bench.replies |= {"a": failure, "b": [CUBE]}
    assert bench.run("--retries", 0, "--turns", 2).exit_code == 3
    assert bench.column("status", "reward", "paid") == [["unavailable", None, None], ["scored", 1, 1]]
    assert gaugeblock("report", bench.out).exit_code == 0
    bench.replies["a"] = [*failure[:-1], CUBE]
    bench.model.requests.clear()
    assert bench.run("--turns", 2).exit_code == 0
    assert bench.calls() == {("a", len(failure) - 1): 1}
    assert bench.column("reward", "api_error") == [[1, None]] * 2


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured_however_long_and_by_every_call(bench, monkeypatch, as_date):
    now = [0]
    monkeypatch.setattr(asking, "time", SimpleNamespace(monotonic=lambda: now[0], time=time.time))
    monkeypatch.setattr(asking.Model, "_sleep", lambda _, seconds: now.__setitem__(0, now[0] + seconds))
    header = ("Retry-After", email.utils.formatdate(time.time() + 7200, usegmt=True) if as_date else "7200")
    bench.replies |= {name: [lambda: CUBE if now[0] > 3600 else (429, {}, [header])] for name in "ab"}
    assert "asks for a pause of" in bench.run("--concurrency", 1).stderr
    assert bench.calls() == {("a", 0): 2, ("b", 0): 1}

    now[0] = 0
    bench.run("--concurrency", 1, "--retries", 0, "--overwrite")
    assert bench.column("reward") == [[None], [1]]


@pytest.mark.parametrize(
    ("status", "calls", "said"), [(401, 1, "OPENAI_API_KEY"), (404, 1, "/v1"), (502, 10, "in a row")]
)
def test_a_server_that_answers_nothing_stops_the_run(bench, status, calls, said):
    bench.replies["a"] = [status]
    done = bench.run("--samples", 30, "--concurrency", 1, "--retries", 0, "--model", "mistyped")
    assert (done.exit_code, len(bench.model.requests)) == (1, calls)
    assert said in done.stderr
    bench.replies["a"] = [CUBE]
    assert bench.run().exit_code == 0


def test_nothing_is_paid_for_that_cannot_be_scored(bench):
    write_rows(bench.tasks, [task("a", {"reference": {"code": "result = 1"}})])
    done = bench.run()
    assert (done.exit_code, bench.column("status", "reward")) == (3, [["invalid", None]])
    assert "tasks.jsonl, line 1: reference" in done.stderr
    assert not bench.model.requests


@pytest.mark.full
def test_nothing_is_paid_for_while_the_service_is_down(bench):
    bench.replies["a"] = [CUBE]
    with dead_service() as url:
        assert bench.run("--url", url).exit_code == 1
    assert not bench.model.requests


def test_an_outage_between_the_call_and_its_scoring_costs_no_call(bench, monkeypatch):
    def down(*_):
        raise Unavailable("down")

    with monkeypatch.context() as patch:
        bench.replies["a"] = [lambda: patch.setattr(Client, "score_many", down) or CUBE]
        assert "down. Run the command again" in bench.run().stderr
    assert bench.column("reward") == []
    bench.run()
    assert (bench.column("reward"), bench.calls()) == ([[1]], {("a", 0): 1})


@pytest.mark.parametrize(("stop", "calls"), [(signal.SIGKILL, 2), full_only(signal.SIGINT, 1)])
def test_a_run_that_is_stopped_between_turns_goes_on_from_there(bench, stop, calls):
    released = threading.Event()
    bench.replies |= {"a": ["raise OSError(object())", lambda: released.wait(120) and CUBE]}
    write_rows(bench.tasks, [task("a")])
    command = [sys.executable, "-m", "gaugeblock_service", *map(str, bench.command("--turns", 2))]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            eventually(lambda: ("a", 1) in bench.calls())
            assert "another run is writing" in bench.run("--turns", 2).stderr
            process.send_signal(stop)
            assert ("Waiting for the calls" in process.stderr.readline()) == (stop == signal.SIGINT)
        finally:
            released.set()
        assert process.wait(120)
    bench.run("--turns", 2)
    assert bench.column("paid") == [[0.9]]
    assert bench.calls() == {("a", 0): 1, ("a", 1): calls}


def test_more_tasks_samples_and_turns_pay_only_for_what_is_new(bench):
    bench.replies |= {"a": [HALF, CUBE], "b": [CUBE]}
    bench.run("--limit", 1)
    assert "5 new call(s), and 1 from an earlier run" in bench.run("--samples", 2, "--turns", 2).stderr
    assert bench.column("task_id", "sample") == [["a", 0], ["a", 1], ["b", 0], ["b", 1]]
    before = bench.out.read_bytes()
    bench.run("--samples", 2, "--turns", 2)
    assert (bench.out.read_bytes(), len(bench.model.requests)) == (before, 6)


def test_a_mended_label_scores_the_same_reply_again(bench):
    bench.replies["a"] = [HALF]
    bench.run()
    write_rows(bench.tasks, [task("a", {"requirements": [{"check": "size", "z": 5}]})])
    bench.run()
    assert (bench.column("reward"), len(bench.model.requests)) == ([[1]], 1)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--model other", 'the model "m", not "other"'),
        ("--temperature 1", "the sampling"),
        ("--feedback errors", "the feedback"),
        ("--limit 1", "1 answer(s) that this run would drop"),
    ],
)
def test_another_runs_results_are_left_alone(bench, options, said):
    bench.replies |= {"a": [CUBE], "b": [CUBE]}
    bench.run("--turns", 2)
    before = bench.out.read_bytes()
    assert said in bench.run("--turns", 2, *options.split()).stderr
    assert (bench.out.read_bytes(), len(bench.model.requests)) == (before, 2)
    assert bench.run(*options.split(), "--overwrite").exit_code == 0


def test_the_users_own_files_are_left_alone(bench):
    bench.replies["a"] = [CUBE]
    bench.out.write_text("mine")
    assert "--overwrite" in bench.run().stderr
    assert "also the input" in bench.run("--out", bench.tasks, "--overwrite").stderr
    assert (bench.out.read_text(), load_rows(bench.tasks)) == ("mine", [task("a")])


@pytest.mark.parametrize(
    "option",
    [
        ("--base-url", "localhost:1"),
        ("--extra-body", "{a: 1}"),
        ("--extra-body", '{"n": 2}'),
        ("--turn-penalty", 0),
    ],
)
def test_a_wrong_option_is_named(bench, option):
    done = bench.run(*option)
    assert done.exit_code == 2
    assert option[0] in words(done.stderr)
