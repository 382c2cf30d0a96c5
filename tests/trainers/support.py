"""Running a trainer in its own environment, on exported tasks of mixed kinds."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from gaugeblock import PlateSpec
from gaugeblock.tasks.reference import reference_program
from gaugeblock.tasks.task_files import read_tasks
from tests.support.commands import gaugeblock
from tests.support.processes import clean_environment
from tests.support.samples import ROOT
from tests.support.shapes import CUBE_STEP, box

MODEL = os.environ.get("TRAINER_TEST_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
KINDS = ("cad", "part", "design", "shape")
# It passes only if the hook is given `align`.
MOVED = f"result = {box(at=(5, 0, 0))}"
WRONG = f"result = {box(z=5)}"


def python_of(trainer):
    if not (python := ROOT / f".venv-{trainer}/bin/python").exists():
        pytest.skip(f"{trainer} is not installed, since its source is not in ../shared/upstream")
    return python


def run(folder, *command, **variables):
    env = clean_environment(
        HF_HUB_DISABLE_TELEMETRY="1",
        HF_UPDATE_DOWNLOAD_COUNTS="0",
        HF_DATASETS_CACHE=str(folder / "cache"),
        # A Ray cluster would ask the network which cloud it is in.
        RAY_ENABLE_AUTO_CONNECT="0",
        PYTHONDONTWRITEBYTECODE="",
        **variables,
    )
    subprocess.run(command, cwd=folder, env=env, check=True)


def drive(trainer, folder, *arguments, **variables):
    """What the trainer's driver reports."""
    driver = Path(__file__).with_name(f"drive_{trainer.replace('-', '_')}.py")
    run(folder, python_of(trainer), driver, *arguments, **variables)
    return json.loads((folder / "report.json").read_text())


def documented(page, start):
    """The page's block of code that starts so, so that what is tested is what users copy."""
    blocks = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs/training" / page).read_text(), re.DOTALL)
    [block] = [block for block in blocks if block.startswith(start)]
    return block


def documented_flags(page, start):
    return shlex.split(documented(page, start).replace("\\\n", ""))


def export_mixed(folder, url, suffix):
    """A file of each kind, and a right and a wrong reply to each task. One shape's file is then damaged."""
    (parts := folder / "parts").mkdir(exist_ok=True)
    for name in ("sound", "damaged"):
        shutil.copy(CUBE_STEP, parts / f"{name}.step")
        (parts / f"{name}.txt").write_text(f"A {name} cube.")
    commands = {
        "cad": ["cad", "--tier=L4", "--split=eval", "--scorer=0.5.0"],
        "part": ["part", "-n", 2, "--form=edit"],
        "design": ["design", "-n", 2],
        "shape": ["from", parts, "--kind=shape", "--split=all", "--link", "--url", url],
    }
    files, replies = [folder / f"{kind}{suffix}" for kind in KINDS], {}
    for kind, file in zip(KINDS, files, strict=True):
        assert gaugeblock("tasks", *commands[kind], "-o", file).exit_code == 0
        for task in read_tasks(file):
            spec = json.loads(task.label).get("spec")
            right = reference_program(PlateSpec(**spec)) if spec else task.columns.get("solution", MOVED)
            replies[task.prompt[-1]["content"]] = [f"```python\n{code}\n```" for code in (right, WRONG)]
    (folder / "replies.json").write_text(json.dumps(replies))
    (parts / "damaged.step").write_text("")
    return files


def is_damaged(sample):
    return "damaged.step" in sample["label"]


def check_rewards(samples, client, tasks=36):
    """Each task's right answer is paid 1, and its wrong one what the service says."""
    assert len(samples) == 2 * tasks
    assert len({tuple(sample["metrics"]) for sample in samples}) == 1
    for sample in samples:
        label = json.loads(sample["label"])
        assert sample["metrics"][f"kind_{label['kind']}"] == 1
        assert sample["metrics"]["masked"] == is_damaged(sample)
        if is_damaged(sample):
            assert sample["reward"] == 0
        elif WRONG in sample["reply"]:
            options = {"align": "unit-box"} if label["kind"] == "shape" else {}
            result = client.score({**label, **options, "completion": WRONG})
            assert sample["reward"] == pytest.approx(result.reward)
            assert {name: sample["metrics"][name] for name in result.metrics} == pytest.approx(result.metrics)
            assert result.reward < 1
        else:
            assert sample["reward"] == pytest.approx(1)
