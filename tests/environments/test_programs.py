"""Parts, designs and turns under the real vf-eval. Only the model is scripted."""

import contextlib
import itertools
import json
import shutil
from types import SimpleNamespace

import pytest

from gaugeblock.tasks.designs import design_tasks
from gaugeblock.tasks.parts import part_tasks
from gaugeblock.tasks.plates import plate_tasks
from gaugeblock.tasks.reference import reference_program
from tests.support.commands import write_rows
from tests.support.evals import CURRENT, Evals, current_eval, dead_service
from tests.support.sampling import sized
from tests.support.scripted_model import scripted_model
from tests.support.shapes import CUBE_STEP

COUNT = sized(2, 10)
GENERATED = {
    "part": list(itertools.islice(part_tasks("test"), COUNT)),
    "design": list(itertools.islice(design_tasks("test"), COUNT)),
}
PLATE = plate_tasks("L0", "eval")[0]
CUBE, HALF = (f"result = cq.Workplane().box(10, 10, {height}, centered=False)" for height in (10, 5))
PICTURE = [
    {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA"}},
    {"type": "text", "text": "seen"},
]
CALL = {"id": "1", "type": "function", "function": {"name": "run", "arguments": json.dumps({"code": CUBE})}}
CHOICE = {"index": 0, "finish_reason": "tool_calls", "message": {"role": "assistant", "tool_calls": [CALL]}}
BY_TOOL = {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [CHOICE]}
OWN = {
    "right": [CUBE],
    "mended": ["", "raise KeyError('<|im_end|>')", CUBE],
    "worse": [HALF, HALF, "no idea"],
    "too long": [HALF, 400],
    "model down": [HALF, 401],
    "seen": [HALF, CUBE],
    "by tool": [(200, BY_TOOL)],
}
REPLIES = OWN | {task.prompt: [task.solution] for tasks in GENERATED.values() for task in tasks}
REPLIES[PLATE.prompt] = [
    reference_program(PLATE.spec.model_copy(update={"thickness": PLATE.spec.thickness + 3})),
    reference_program(PLATE.spec),
]


def answer(_, user, *later):
    return REPLIES["seen" if user == PICTURE else user][len(later) // 2]


@pytest.fixture(scope="module")
def runs(embedded, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    shutil.copy(CUBE_STEP, home)
    rows = [
        {
            "id": name,
            "prompt": [
                {"role": "system", "content": "Be exact."},
                {"role": "user", "content": PICTURE if name == "seen" else name},
            ],
            "label": json.dumps({"kind": "shape", "reference": "cube.step"}),
        }
        for name in OWN
    ]
    file = write_rows(home / "tasks.jsonl", [row | {"split": "test", "level": 1} for row in rows])
    with contextlib.ExitStack() as stack:
        model, stopped = stack.enter_context(scripted_model(answer)), stack.enter_context(dead_service())
        turns = "--env.max-turns 3 --env.turn-penalty 0.25 --env.feedback measurements"
        own = f"--env.taskset.file {file} --env.taskset.task.extraction final"
        evals = {
            "part": current_eval("part-eval.toml", model, embedded.url, f"-n {COUNT}"),
            "design": current_eval("design-eval.toml", model, embedded.url, f"-n {COUNT} {turns}"),
            "own": current_eval("part-eval.toml", model, embedded.url, f"{own} {turns}"),
            "plate": current_eval("cad-eval.toml", model, embedded.url, "-n 1 --env.max-turns 3"),
            "stopped": current_eval(
                "part-eval.toml", model, stopped, f"-n 1 {turns} --env.taskset.task.deadline 0.5"
            ),
        }
        current = stack.enter_context(Evals(CURRENT, home, **evals))
        episodes = {name: {row["task"]["data"]["id"]: row for row in current.rows(name)} for name in evals}
    return SimpleNamespace(**episodes, requests=model.requests)


def paid(episode):
    [trace] = episode["traces"]
    assert episode["ok"], trace["errors"]
    return sum(reward["score"] * reward["weight"] for reward in trace["rewards"].values())


def contents(episode):
    return [node["message"].get("content") or "" for node in episode["traces"][0]["nodes"]]


@pytest.mark.parametrize("kind", GENERATED)
def test_the_shipped_configs_pay_a_right_first_answer_in_full(runs, kind):
    for task in GENERATED[kind]:
        episode = getattr(runs, kind)[task.id]
        assert paid(episode) == episode["traces"][0]["metrics"][f"{kind}_reward"] == 1
        assert contents(episode)[1:] == [task.prompt, task.solution]


def test_the_last_answer_is_paid_less_a_penalty_for_each_extra_turn(runs):
    rewards = {name: paid(runs.own[name]) for name in ("right", "seen", "mended", "worse")}
    assert rewards == {"right": 1, "seen": 0.75, "mended": 0.5, "worse": -0.5}
    [trace] = runs.own["mended"]["traces"]
    assert trace["info"]["gaugeblock"]["turn_outcomes"] == ["no_code", "runtime_error", "pass"]
    assert [trace["metrics"][name] for name in ("turns", "first_reward", "last_reward")] == [3, 0, 1]


def test_the_model_sees_one_conversation_with_its_feedback(runs):
    system, _, empty, first, _, second, last = contents(runs.own["mended"])
    assert (system, empty, last) == ("Be exact.", "", CUBE)
    assert "the reply holds no code" in first
    assert "KeyError" in second
    assert "<|" not in second
    [seen] = [each["messages"] for each in runs.requests if each["messages"][1]["content"] == PICTURE][1:]
    assert "iou: 0.5; wanted 0.99 or more" in seen[-1]["content"]


def test_the_final_rules_read_a_tool_call(runs):
    assert paid(runs.own["by tool"]) == 1


def test_plates_get_turns_too(runs):
    episode = runs.plate[PLATE.id]
    assert paid(episode) == 0.9
    assert "\n- R3:thickness\n" in contents(episode)[3]


def test_outgrowing_the_context_does_not_dodge_a_low_reward(runs):
    assert paid(runs.own["too long"]) == pytest.approx(0.5)


def test_an_outage_between_turns_is_an_error_and_not_a_zero(runs):
    for episode, cause in [(*runs.stopped.values(), "Unavailable"), (runs.own["model down"], "401")]:
        [trace] = episode["traces"]
        assert not episode["ok"]
        assert not trace["ok"]
        assert cause in trace["errors"][-1]["message"]
        assert not trace["rewards"]
