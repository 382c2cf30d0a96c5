"""The CAD plugin under the real vf-eval, of both releases. Only the model is scripted."""

import contextlib
import json
import math
from types import SimpleNamespace

import pytest

from gaugeblock.tasks.plates import plate_tasks
from gaugeblock.tasks.prompts import CHEAT_SHEET, NO_OTHER_FEATURES, SYSTEM_PROMPT
from gaugeblock.tasks.reference import reference_program
from gaugeblock.tasks.sampler import specs
from tests.support.evals import CURRENT, LEGACY, Evals, current_eval, dead_service, legacy_eval, script
from tests.support.samples import cad
from tests.support.sampling import sampled, sized
from tests.support.scripted_model import scripted_model

EVAL = specs("eval")
THICK, SILENT, BROKEN, NOTCHED = (spec.id for spec in EVAL[1:5])
TASKS = {task.prompt: task for scorer in ("0.4.0", "0.5.0") for task in plate_tasks("all", "eval", scorer)}
# Right, partly right, silent and broken answers, in every tier.
SHIPPED = sampled(
    plate_tasks("all", "eval"),
    20,
    family=lambda task: (task.tier, task.spec.id in (THICK, SILENT, BROKEN) and task.spec.id),
)


def answer(spec):
    code = reference_program(spec)
    if spec.id == SILENT:
        return ""
    if spec.id == THICK:
        code = reference_program(spec.model_copy(update={"thickness": spec.thickness + 3}))
    if spec.id == BROKEN:
        code += "raise ValueError('\\ud800\\x1b[2J')\n"
    if spec.id == NOTCHED:
        code += f"result = result.cut(cq.Workplane().box(1, 1, 1).translate((0, 0, {spec.thickness / 2})))\n"
    return f" \t\r\n```python\n{code}```\r\n "


@pytest.fixture(scope="module")
def runs(embedded, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / "system.txt").write_bytes("\ufeffBe exact.\r\nUse ⌀.\r\n".encode())
    (home / "sheet.txt").write_bytes(b"Drill once.\r\n")
    (home / "loads.py").write_text(LEGACY_LOADS)
    scored_before = embedded.metric("results_total")
    with contextlib.ExitStack() as stack:
        model, legacy_model = (
            stack.enter_context(scripted_model(lambda _, user: answer(TASKS[user].spec))) for _ in range(2)
        )
        stopped, hung = stack.enter_context(dead_service()), stack.enter_context(dead_service(hangs=True))

        own = (
            f"-n 5 --env.taskset.tier l2 --env.taskset.task.url {embedded.url} "
            "--env.taskset.task.scorer-version 0.5.0 --env.taskset.task.reward binary "
            f"--env.taskset.system-prompt {home}/system.txt --env.taskset.cheat-sheet {home}/sheet.txt"
        )
        names = json.dumps([task.id for task in SHIPPED], separators=(",", ":"))
        chosen = sized(f"--select.include.names {names}", "")
        evals = {
            "shipped": current_eval("cad-eval.toml", model, embedded.url, chosen),
            "own": current_eval("cad-eval.toml", model, stopped, own),
            "stopped": current_eval("cad-eval.toml", model, stopped, "-n 3 --env.taskset.task.deadline 0.5"),
            "hung": current_eval("cad-eval.toml", model, hung, "-n 2 --env.agent.timeout.scoring 0.5"),
        }
        settings = {"tier": "L1", "eval_tier": "L3", "hints": True, "scorer_version": "0.5.0"}
        legacy_evals = {
            "legacy": legacy_eval(legacy_model, 5, url=embedded.url, **settings),
            "legacy_stopped": legacy_eval(legacy_model, 1, 2, url=stopped, deadline=0.5),
        }
        current = stack.enter_context(Evals(CURRENT, home, **evals))
        legacy = stack.enter_context(Evals(LEGACY, home, loads=script(home / "loads.py"), **legacy_evals))
        rows = {name: current.rows(name) for name in evals}
        rows |= {name: legacy.rows(name, "results.jsonl") for name in legacy_evals}
        loads = legacy.written("loads", "stdout").decode()
    scored = embedded.metric("results_total") - scored_before
    return SimpleNamespace(**rows, loads=loads, scored=scored, requests=model.requests)


def traces(episodes):
    return {episode["task"]["data"]["id"]: episode["traces"][0] for episode in episodes}


def contents(trace):
    return [node["message"].get("content", "") for node in trace["nodes"]]


def test_the_shipped_config_scores_every_tier(runs, client):
    assert all(episode["ok"] for episode in runs.shipped)
    by_id = traces(runs.shipped)
    assert len(by_id) == len(SHIPPED) == sized(20, 150)
    metric_names = set(client.score(cad()).metrics)
    for task in SHIPPED:
        trace = by_id[task.id]
        reward = {THICK: 0.8889, SILENT: 0, BROKEN: 0}.get(task.spec.id, 1)
        assert trace["rewards"] == {"cad": {"score": reward, "weight": 1}}
        assert set(trace["metrics"]) == metric_names
        assert trace["metrics"]["m_R3_thickness"] == (reward == 1)
        assert contents(trace) == [SYSTEM_PROMPT, task.prompt, answer(task.spec)]
    assert by_id[f"L0-{BROKEN}"]["info"]["gaugeblock"]["outcome"] == "runtime_error"
    assert {(request["temperature"], request["max_tokens"]) for request in runs.requests} == {(0, 1024)}


def test_one_request_serves_a_rollouts_reward_and_metrics(runs):
    assert runs.scored == len(runs.shipped) + len(runs.own) + len(runs.legacy)


def test_the_users_own_prompts_scorer_and_url(runs):
    by_id = traces(runs.own)
    assert [by_id[f"L2-{spec.id}"]["rewards"]["cad"]["score"] for spec in EVAL[:5]] == [1, 0, 0, 0, 0]
    notched = by_id[f"L2-{NOTCHED}"]
    assert notched["metrics"]["spec_reward"] == 0.9
    system, user, _ = contents(notched)
    assert system == "Be exact.\nUse ⌀.\n\nDrill once."
    assert user.endswith(NO_OTHER_FEATURES)


@pytest.mark.parametrize(("run", "count", "cause"), [("stopped", 3, "Unavailable"), ("hung", 2, "timeout")])
def test_an_outage_is_an_error_and_not_a_zero(runs, run, count, cause):
    episodes = getattr(runs, run)
    assert [episode["ok"] for episode in episodes] == [False] * count
    for trace in traces(episodes).values():
        assert not trace["ok"]
        assert cause in trace["errors"][-1]["message"]
        assert not any(trace["rewards"].values())


def test_the_legacy_api_scores_alike(runs, client):
    rows = {row["answer"]: row for row in runs.legacy}
    assert [rows[spec.id]["reward"] for spec in EVAL[:5]] == [1, 0.9, 0, 0, 0.9]
    for task in plate_tasks("L3", "eval", "0.5.0")[:5]:
        row = rows[task.spec.id]
        assert row["info"] == {"spec_id": task.spec.id, "tier": "L3"}
        assert [message["content"] for message in row["prompt"]] == [
            f"{SYSTEM_PROMPT}\n\n{CHEAT_SHEET}",
            task.prompt,
        ]
        metrics = client.score_cad(answer(task.spec), task.spec, scorer="0.5.0").metrics
        assert {name: row["metrics"][name] for name in metrics} == metrics
    assert rows[THICK]["completion"][0]["content"] == answer(EVAL[1])
    assert not any(row["error"] for row in rows.values())


def test_a_legacy_outage_is_an_error_and_not_a_zero(runs):
    assert len(runs.legacy_stopped) == 2
    for row in runs.legacy_stopped:
        assert "InfraError" in str(row["error"])
        assert "Unavailable" in str(row["error"])
        assert math.isnan(row["reward"])
        assert row["advantage"] == 0


LEGACY_LOADS = """
import pickle
from gaugeblock_cad import load_environment

env = load_environment(["L4", "L0"], metrics=False, reward="binary", max_seq_len=99)
print([(rows[end]["info"]["tier"], len(rows)) for rows in (env.dataset, env.eval_dataset) for end in (0, -1)])
print([func.__name__ for func in pickle.loads(pickle.dumps(env.rubric.rubrics[0].funcs))], env.max_seq_len)
for bad in (
    dict(tier=5), dict(eval_tier=[]), dict(reward="x"), dict(scorer_version=4), dict(cheat_sheet="a.md")
):
    try:
        load_environment(**bad)
    except ValueError as error:
        print(str(error).split()[0])
"""


def test_legacy_arguments_are_checked_at_load(runs):
    assert runs.loads.splitlines() == [
        "[('L4', 400), ('L0', 400), ('L4', 60), ('L0', 60)]",
        "['all_pass_reward'] 99",
        *("tier", "tier", "reward", "scorer_version", "cheat_sheet"),
    ]
