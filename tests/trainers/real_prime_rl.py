"""prime-rl's own config classes. Named so that only `make test-trainers` collects it."""

import itertools
import json

import pytest

from gaugeblock.tasks.codebook import Codebook
from gaugeblock.tasks.designs import design_tasks
from gaugeblock.tasks.messages import bundled_messages
from gaugeblock.tasks.parts import part_tasks
from gaugeblock.tasks.plates import plate_tasks
from gaugeblock.tasks.reference import reference_program
from gaugeblock.tasks.roles import SENDER_PROMPT
from tests.support.evals import dead_service
from tests.support.samples import ROOT
from tests.support.scripted_model import scripted_model
from tests.trainers.support import WRONG, drive, export_mixed, is_damaged


def play(folder, name, url, script, *, task="", taskset=""):
    """With the shipped config, less its service's URL, and with more lines in two of its tables."""
    config = (ROOT / f"configs/{name}-prime-rl.toml").read_text().replace("http://127.0.0.1:8100", url)
    if taskset:
        before, header, rest = config.partition("[orchestrator.train.source.env.taskset]\n")
        config = f"{before}{header}{taskset}\n{rest[rest.index('[orchestrator') :]}"
    (folder / "rl.toml").write_text(f"{config}{task}\n")
    with scripted_model(script) as model:
        return drive("prime-rl", folder, model.url, "@", "rl.toml", MODEL_API_KEY="none", HOME=str(folder))


@pytest.mark.parametrize(("kind", "generate"), [("part", part_tasks), ("design", design_tasks)])
def test_a_task_solved_at_the_second_turn_is_paid_less_its_penalty(embedded, tmp_path, kind, generate):
    tasks = itertools.islice(generate(forms=["describe", "edit", "repair"]), 12)
    solutions = {task.prompt: task.solution for task in tasks}
    episodes = play(tmp_path, kind, embedded.url, lambda _, task, *later: solutions[task] if later else WRONG)
    assert episodes == [{"ok": True, "rewards": [0.9]}] * 12


def test_plates_are_paid(embedded, tmp_path):
    specs = {task.prompt: task.spec for task in plate_tasks("all", "train", "0.5.0")}
    episodes = play(tmp_path, "cad", embedded.url, lambda _, task: reference_program(specs[task]))
    assert episodes == [{"ok": True, "rewards": [1]}] * 12


def test_both_roles_of_a_round_trip_are_paid(embedded, tmp_path):
    messages = bundled_messages("train")
    codebook = Codebook.fit(messages)

    def script(system, user):
        return codebook.encode(user) if system == SENDER_PROMPT else codebook.decode(user)

    savings = [1 - len(codebook.encode(text).encode()) / len(text.encode()) for text in messages[:12]]
    episodes = play(tmp_path, "compact", embedded.url, script)
    assert episodes == [{"ok": True, "rewards": pytest.approx([each] * 2, abs=1e-4)} for each in savings]


def test_exported_tasks_of_mixed_kinds_are_paid_and_a_bad_reference_fails_its_episode(embedded, tmp_path):
    files = export_mixed(tmp_path, embedded.url, ".jsonl")
    (tmp_path / "parts/damaged.step").write_text("ISO-10303-21;\nEND-ISO-10303-21;\n")
    rows = [json.loads(line) for file in files for line in file.read_text().splitlines()[:2]]
    (mixed := tmp_path / "mixed.jsonl").write_text(
        "".join(f"{json.dumps(row | {'split': 'train'})}\n" for row in rows)
    )
    replies = json.loads((tmp_path / "replies.json").read_text())
    settings = {
        "taskset": f'id = "gaugeblock-part"\nfile = "{mixed}"',
        "task": 'align = {shape = "unit-box"}',
    }
    episodes = play(tmp_path, "part", embedded.url, lambda *said: replies[said[1]][0], **settings)
    assert [each["ok"] for each in episodes] == [not is_damaged(row) for row in rows]
    assert [each["rewards"] for each in episodes if each["ok"]] == [[1]] * 7


def test_an_outage_fails_the_episode(tmp_path):
    with dead_service() as url:
        episodes = play(tmp_path, "cad", url, lambda *_: WRONG, task="deadline = 0.5")
    assert [each["ok"] for each in episodes] == [False] * 12
