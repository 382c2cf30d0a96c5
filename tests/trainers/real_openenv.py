"""OpenEnv's real server and clients. Named so that only `make test-trainers` collects it."""

import contextlib
import json
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from gaugeblock.trainers.supply import GENERATORS
from tests.support.commands import write_rows
from tests.support.evals import dead_service
from tests.support.processes import Process, Server, clean_environment, eventually, free_port
from tests.support.samples import ROOT

PYTHON = ROOT / ".venv-openenv/bin/python"
SERVE = (PYTHON, "-m", "gaugeblock.trainers.openenv")
OFFLINE = {"GRADIO_ANALYTICS_ENABLED": "False", "HF_HUB_OFFLINE": "1", "PYTHONDONTWRITEBYTECODE": ""}

BLOCK = "result = cq.Workplane().box(40, 30, 5)"
DRILLED = BLOCK + ".faces('>Z').hole(6.5)"
RESET = ("reset", {"seed": 0})


@contextlib.contextmanager
def environment(tasks, url, *flags):
    port = free_port()
    with Process([*SERVE, tasks, f"--url={url}", f"--port={port}", *flags], OFFLINE) as server:
        eventually(lambda: "Uvicorn running" in server.log or server.popen.poll() is not None, 600)
        assert server.popen.poll() is None
        yield f"http://127.0.0.1:{port}"


def python(*arguments, **options):
    env = clean_environment(**OFFLINE)
    return subprocess.run([PYTHON, *arguments], env=env, text=True, stdout=subprocess.PIPE, **options)


def play(url, *scripts, typed=True):
    given = json.dumps({"url": url, "scripts": scripts, "typed": typed})
    return json.loads(
        python("-P", Path(__file__).with_name("openenv_player.py"), input=given, check=True).stdout
    )


def steps(*replies):
    return [("step", reply) for reply in replies]


def rewards(seen):
    return [(each["reward"], each["done"]) for each in seen]


@pytest.fixture(scope="module")
def tasks(tmp_path_factory):
    references = {"drilled": DRILLED, "broken": "result = 1 / 0"}
    rows = [
        {"id": name, "prompt": "A block.", "label": {"kind": "part", "reference": {"code": code}}}
        for name, code in references.items()
    ]
    return write_rows(tmp_path_factory.mktemp("tasks") / "tasks.jsonl", rows)


@pytest.fixture(scope="module")
def stored(tasks, embedded):
    with environment(tasks, embedded.url) as url:
        yield url


@pytest.mark.parametrize(("kind", "typed"), [("part", True), ("design", False)])
def test_generated_episodes_run_side_by_side_and_pay_for_each_turn(embedded, kind, typed):
    one, other = (next(GENERATORS[kind]("train", [level], seed)) for level, seed in [(1, 5), (2, 7)])
    with environment(kind, embedded.url) as url:
        at_once, corrected, hopeless = play(
            url,
            [("reset", {"seed": 5}), *steps(one.solution)],
            [
                ("reset", {"seed": 7, "level": 2}),
                *steps("result = oops", BLOCK, other.solution),
                ("state", None),
            ],
            [("reset", {"seed": 5}), *steps("", "", "")],
            typed=typed,
        )
    assert [message["role"] for message in at_once[0]["messages"]] == ["system", "user"]
    assert at_once[0]["messages"][1]["content"] == one.prompt
    assert at_once[0] == hopeless[0]
    assert rewards(at_once) == [(None, False), (1, True)]
    assert rewards(hopeless[1:]) == [(0, False), (0, False), (-0.2, True)]

    *turns, state = corrected[1:]
    assert rewards(turns) == [(0, False), (0, False), (0.8, True)]
    assert "NameError" in turns[0]["messages"][0]["content"]
    assert "fails these checks" in turns[1]["messages"][0]["content"]
    assert turns[1]["paid"] == pytest.approx(state["results"][1]["reward"] - 0.1)
    assert (state["task_id"], state["step_count"], state["results"][2]["outcome"]) == (other.id, 3, "pass")


def test_whatever_a_model_writes_is_scored(stored):
    call = {"type": "function", "function": {"name": "run", "arguments": json.dumps({"code": DRILLED})}}
    replies = [
        ([{"role": "assistant", "content": None, "tool_calls": [call]}], 1),
        (f"```python\n{DRILLED}\n```<|im_end|>", 1),
        (None, 0),
        ("\ud800\0", 0),
        ("raise ValueError(chr(0xd800))", 0),
        ("x" * 3_000_000, 0),
    ]
    seen = play(stored, *([RESET, *steps(reply), ("state", None)] for reply, _ in replies))
    assert [step.get("paid", step) for _, step, _ in seen] == [paid for _, paid in replies]
    assert [state["step_count"] for _, _, state in seen] == [1] * len(replies)


def test_no_answer_is_paid_outside_an_episode_or_against_a_bad_reference(stored):
    early, late, mistyped, broken = play(
        stored,
        steps(DRILLED),
        [RESET, *steps(DRILLED, DRILLED)],
        [RESET, ("reset", {"levle": 2}), *steps(DRILLED)],
        [("reset", {"seed": 1}), *steps(DRILLED)],
    )
    assert all("call reset first" in seen[-1]["error"] for seen in (early, late, mistyped))
    assert "not by 'levle'" in mistyped[1]["error"]
    assert "ZeroDivisionError" in broken[1]["error"]


def test_nothing_that_the_server_sends_holds_the_reference(stored):
    [seen] = play(stored, [RESET, *steps(BLOCK), ("state", None)])
    assert "6.5" not in json.dumps([each["messages"] for each in seen[:2]])
    assert "Workplane" not in json.dumps(seen)
    schema = httpx.get(f"{stored}/schema", trust_env=False).json()
    assert schema["action"]["required"] == ["reply"]


def test_an_outage_raises_and_costs_no_turn(tasks, tmp_path):
    os.mkfifo(pause := tmp_path / "pause")
    with Server(slots=1).wait_for() as service, ThreadPoolExecutor() as pool:
        service.stop()
        with environment(tasks, service.url, "--deadline=20") as url:
            playing = pool.submit(play, url, [RESET, *steps(DRILLED), ("wait", str(pause)), *steps(DRILLED)])
            with pause.open("w"):
                service.start()
                service.wait_for()
            [[_, during, _, after]] = playing.result()
    assert "not scored within 20 s: ConnectError" in during["error"]
    assert rewards([after]) == [(1, True)]


def test_when_skipping_an_episode_with_no_score_has_no_number_at_all(tasks, embedded):
    with environment(tasks, embedded.url, "--on-bad-reference=skip") as url:
        broken, corrected = play(
            url, [("reset", {"seed": 1}), *steps(BLOCK)], [RESET, *steps(BLOCK, DRILLED)]
        )
    assert rewards(broken[1:]) == [(None, True)]
    assert rewards(corrected[1:]) == [(None, False), (0.9, True)]
    with dead_service() as dead, environment(tasks, dead, "--deadline=1", "--on-unavailable=skip") as url:
        [[_, outage, state]] = play(url, [RESET, *steps(DRILLED), ("state", None)])
    assert (outage["reward"], outage["paid"], outage["done"]) == (None, None, True)
    assert state["results"][0]["status"] == "unavailable"


def test_the_example_in_the_docs_runs(embedded):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/training/openenv.md").read_text(), re.DOTALL)
    model = f"def ask_your_model(chat): return {next(GENERATORS['part']('train', [1], 0)).solution!r}\n"
    with environment("part", embedded.url) as url:
        assert python("-c", model + example.replace("http://127.0.0.1:8100", url)).stdout == "1.0\n"


def test_bad_flags_stop_the_server_with_their_cause():
    refused = python(*SERVE[1:], "part", "--level=9", stderr=subprocess.PIPE)
    assert refused.returncode == 2
    assert "level should be all, or any of 1 to 5" in refused.stderr
