"""The real NeMo Gym, with a scripted model. Named so that only `make test-trainers` collects it."""

import base64
import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from tests.support.commands import gaugeblock, load_rows, write_rows
from tests.support.processes import Process, clean_environment, deployment, eventually, free_port
from tests.support.samples import ENDLESS, RIGHT, ROOT, TOO_THICK
from tests.support.scripted_model import scripted_model

VENV = ROOT / ".venv-nemo-gym"
GYM = VENV / "bin/gym"
BUILT_IN = (
    "responses_api_agents/simple_agent",
    "responses_api_models/vllm_model",
    "environment_servers/single_agent_turn_legacy",
)
OFFLINE = {"HF_HUB_OFFLINE": "1", "WANDB_MODE": "disabled", "MLFLOW_DISABLE_TELEMETRY": "true"}
TOKEN = "gym-token"

CUBE = "result = cq.Workplane().box(10, 10, 10)"
HALF = "result = cq.Workplane().box(10, 10, 5)"
PART = {"kind": "part", "reference": {"code": CUBE}}


def fenced(code):
    return f"Here it is.\n```python\n{code}\n```"


def completion(finish_reason="stop", **message):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", **message}}
    return 200, {
        "id": "1",
        "object": "chat.completion",
        "created": 0,
        "model": "scripted",
        "choices": [choice],
    }


def call(name, arguments):
    function = {"name": name, "arguments": arguments}
    return completion("tool_calls", tool_calls=[{"id": "1", "type": "function", "function": function}])


def text_of(content):
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


@pytest.fixture(scope="module")
def service():
    with deployment("embedded", slots=1, exec_timeout=2, env={"GAUGEBLOCK_TOKENS": TOKEN}) as server:
        yield server


@pytest.fixture(scope="module")
def gym(service, tmp_path_factory):
    """Started as the docs say. Gym installs our server by its requirements; its own are ready."""
    venvs, replies, head = tmp_path_factory.mktemp("venvs"), {}, free_port()
    for server in BUILT_IN:
        (venvs / server).mkdir(parents=True)
        (venvs / server / ".venv").symlink_to(VENV)
    uv = Path(sys.executable).with_name("uv")
    cache = subprocess.run([uv, "cache", "dir"], capture_output=True, text=True, check=True).stdout.strip()
    # Gym asks uv for its own release of Python, which uv does not look for inside an environment.
    programs = VENV / "bin", (VENV / "bin/python").resolve().parent, uv.parent
    env = {
        "PATH": os.pathsep.join([*map(str, programs), os.environ["PATH"]]),
        "UV_CONSTRAINT": str(ROOT / "tests/pins/nemo-gym.txt"),
        "PYTHONPATH": str(Path(__file__).with_name("no_ray")),
        "UV_PYTHON_DOWNLOADS": "never",
        "PYTHONDONTWRITEBYTECODE": "",
        "GAUGEBLOCK_URL": service.url,
        "GAUGEBLOCK_TOKEN": TOKEN,
        **OFFLINE,
    }
    options = "++gaugeblock.resources_servers.gaugeblock.options"
    with scripted_model(lambda *contents: replies[text_of(contents[-1])]) as model:
        servers = [
            *("--search-dir", ROOT, "--resources-server", "gaugeblock", "--model-type", "vllm_model"),
            *("--model", "scripted", "--model-url", model.url, "--model-api-key", "none"),
            *(f"{options}.deadline=45", f"{options}.on_bad_reference=skip", f"{options}.threshold.shape=0.4"),
            *(f"++uv_venv_dir={venvs}", f"++uv_cache_dir={cache}", "++skip_venv_if_present=true"),
        ]
        with Process([GYM, "env", "start", *servers, f"++head_server.port={head}"], env) as launcher:
            try:
                eventually(lambda: "servers ready!" in launcher.log or launcher.popen.poll() is not None, 900)
                assert launcher.popen.poll() is None, launcher.log
                yield SimpleNamespace(replies=replies, model=model, head=head, servers=servers, env=env)
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(launcher.popen.pid, signal.SIGINT)  # as Ctrl-C does


def dataset(folder, gym, cases):
    """Each case is a label and the model's reply, under a name that is also its prompt."""
    gym.replies.update({name: reply for name, (_, reply) in cases.items()})
    rows = [{"id": name, "prompt": name, "label": label} for name, (label, _) in cases.items()]
    return converted(folder, write_rows(folder / "tasks.jsonl", rows))


def converted(folder, *files):
    done = gaugeblock("tasks", "nemo-gym", *files, "-o", folder / "gym.jsonl")
    assert done.exit_code == 0, done.output
    return folder / "gym.jsonl"


def collect(gym, tasks, *flags):
    """The rollouts that count, the failed ones, and the aggregate metrics."""
    folder = tasks.parent
    command = [GYM, "eval", "run", "--no-serve", "--agent", "gaugeblock_agent", "--no-health-check", *flags]
    command += ["--input", tasks, "--output", folder / "out.jsonl", f"++head_server.port={gym.head}"]
    subprocess.run(command, cwd=folder, env=clean_environment(**gym.env), check=True, timeout=900)
    [metrics] = json.loads((folder / "out_aggregate_metrics.json").read_text())
    return SimpleNamespace(
        rows={row["id"]: row for row in load_rows(folder / "out.jsonl")},
        failures=load_rows(folder / "out_failures.jsonl"),
        metrics=metrics["agent_metrics"],
    )


def test_exported_tasks_of_mixed_kinds_are_paid_and_averaged_by_kind(gym, tmp_path):
    files = [tmp_path / f"{kind}.jsonl" for kind in ("part", "design")]
    for file in files:
        assert gaugeblock("tasks", file.stem, "-n", 2, "--level", 1, "-o", file).exit_code == 0
        gym.replies.update({row["prompt"][-1]["content"]: fenced(row["solution"]) for row in load_rows(file)})
    assert gaugeblock("tasks", "cad", "-o", tmp_path / "cad.jsonl").exit_code == 0
    plate = load_rows(tmp_path / "cad.jsonl")[0]
    gym.replies.update(
        {
            plate["prompt"][-1]["content"]: "I cannot.",
            "cube": fenced(HALF.replace("5)", "5, centered=False)")),
        }
    )
    shutil.copy(ROOT / "tests/support/cube.step", tmp_path)
    picture = "data:image/png;base64," + base64.b64encode(b"picture").decode()
    content = [{"type": "image_url", "image_url": {"url": picture}}, {"type": "text", "text": "cube"}]
    shape = {"id": "shape", "prompt": [{"role": "user", "content": content}], "label": "cube.step"}

    run = collect(gym, converted(tmp_path, *files, write_rows(tmp_path / "more.jsonl", [plate, shape])))

    paid = sorted((row["gaugeblock"]["kind"], row["reward"]) for row in run.rows.values())
    assert paid == [("cad", 0), ("design", 1), ("design", 1), ("part", 1), ("part", 1), ("shape", 0.5)]
    assert run.rows["shape"]["gaugeblock"]["outcome"] == "pass", "the threshold in the options was lost"
    assert not run.failures
    assert run.metrics["mean/reward"] == pytest.approx(4.5 / 6)
    assert [run.metrics[f"mean/{kind}_built"] for kind in ("cad", "part", "design", "shape")] == [0, 1, 1, 1]
    assert any(picture in json.dumps(request["messages"]) for request in gym.model.requests)


def test_whatever_a_model_writes_is_scored(gym, tmp_path):
    cases = {
        "right": ("plate-01", fenced(RIGHT), 1),
        "a longer draft in the reasoning": (
            "plate-01",
            f"<think>{fenced(TOO_THICK * 2)}</think>{fenced(RIGHT)}",
            1,
        ),
        "reasoning alone": (PART, completion("length", content=None, reasoning_content=fenced(CUBE)), 0),
        "code in a tool call": (PART, call("run", json.dumps({"code": CUBE})), 1),
        "a call that is not JSON": (PART, call("../no such tool", '{"code": '), 0),
        "a call to the scorer": (PART, call("verify", "{}"), 0),
        "empty": (PART, "", 0),
        "endless": (PART, fenced(ENDLESS), 0),
        "too long": (PART, "x" * 3_000_000, 0),
        "an error with odd text": (PART, fenced("raise ValueError(chr(0xd800) + chr(0))"), 0),
    }
    run = collect(gym, dataset(tmp_path, gym, {name: case[:2] for name, case in cases.items()}))
    assert not run.failures
    assert {name: row["reward"] for name, row in run.rows.items()} == {
        n: case[2] for n, case in cases.items()
    }
    assert not any(row["mask_sample"] for row in run.rows.values())


def test_a_bad_reference_is_masked_and_a_bad_label_fails_with_no_reward(gym, tmp_path):
    broken = {"kind": "part", "reference": {"code": "result = 1 / 0"}}
    tasks = dataset(tmp_path, gym, {"good": (PART, fenced(CUBE)), "broken": (broken, fenced(CUBE))})
    rows = load_rows(tasks)
    run = collect(gym, write_rows(tasks, [*rows, {**rows[0], "label": "plate-of-nothing"}]))
    assert run.rows["broken"]["mask_sample"] is True
    assert "ZeroDivisionError" in run.rows["broken"]["failure_reason"]
    assert run.metrics["mean/reward"] == 1
    [failure] = run.failures
    assert "reward" not in failure


def test_an_outage_is_masked_and_a_resume_scores_it(gym, service, tmp_path):
    tasks = dataset(tmp_path, gym, {"before": (PART, fenced(CUBE)), "during": (PART, fenced(CUBE))})
    script = gym.model.script

    def stop_the_service(*contents):
        if text_of(contents[-1]) == "during":
            service.stop()
        return script(*contents)

    gym.model.script = stop_the_service
    try:
        run = collect(gym, tasks, "--concurrency", "1")
    finally:
        gym.model.script = script
        service.start()
        service.wait_for()
    assert list(run.rows) == ["before"]
    assert run.metrics["mean/reward"] == 1
    [failure] = run.failures
    assert (failure["id"], failure["mask_sample"], failure["failure_kind"]) == (
        "during",
        True,
        "judge_failed",
    )

    run = collect(gym, tasks, "--resume")
    assert {name: row["reward"] for name, row in run.rows.items()} == {"before": 1, "during": 1}


def test_gym_does_not_share_the_token(gym):
    shared = httpx.get(f"http://127.0.0.1:{gym.head}/global_config_dict_yaml", trust_env=False).text
    assert "on_unavailable" in shared
    assert TOKEN not in shared
