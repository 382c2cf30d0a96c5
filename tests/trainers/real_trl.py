"""The real TRL and a real model. Named so that only `make test-trainers` collects it."""

import json
import math
import statistics
from pathlib import Path

import pytest

from tests.support.processes import GAUGEBLOCK
from tests.support.samples import ROOT
from tests.trainers.support import MODEL, run

PYTHON = ROOT / ".venv-trl/bin/python"


def test_grpo_is_rewarded_by_the_service(embedded, client, tmp_path):
    run(tmp_path, *GAUGEBLOCK, "tasks", "cad", "--scorer=0.5.0", "-o", "tasks.jsonl")
    script = Path(__file__).with_name("grpo_steps.py")
    run(tmp_path, PYTHON, script, MODEL, "tasks.jsonl", "report.json", GAUGEBLOCK_URL=embedded.url)

    steps = json.loads((tmp_path / "report.json").read_text())
    assert len(steps) == 3
    for step in steps:
        results = [
            client.score({**json.loads(label), "completion": completion})
            for completion, label in zip(step["completions"], step["labels"], strict=True)
        ]
        print([(result.outcome, result.reward) for result in results], "gradient norm", step["grad_norm"])
        mean = pytest.approx(statistics.fmean(result.reward for result in results), abs=1e-5)
        assert step["rewards/gaugeblock/mean"] == mean
        assert step["rewards/gaugeblock_async/mean"] == mean
        assert step["gaugeblock/built"] == statistics.fmean(result.metrics["built"] for result in results)
    assert any(step["reward_std"] > 0 and step["grad_norm"] > 0 for step in steps)


def test_the_warm_up_config_trains_on_the_demonstrations(tmp_path):
    export = ("tasks", "demonstrations", "--layout=prompt-completion", "-o", "outputs/demonstrations.jsonl")
    run(tmp_path, *GAUGEBLOCK, *export)
    small = (
        f"--model_name_or_path {MODEL} --max_steps 6 --per_device_train_batch_size 2 --logging_steps 1 "
        "--use_cpu --bf16 false --gradient_checkpointing false --save_strategy epoch --save_only_model"
    )
    run(
        tmp_path,
        PYTHON.with_name("trl"),
        "sft",
        "--config",
        ROOT / "configs/compact-warmup.yaml",
        *small.split(),
    )

    saved = tmp_path / "outputs/compact-warmup"
    assert (saved / "model.safetensors").exists()
    history = json.loads((saved / "checkpoint-6/trainer_state.json").read_text())["log_history"]
    losses = [entry["loss"] for entry in history if "loss" in entry]
    print("losses", losses)
    assert len(losses) == 6
    assert all(map(math.isfinite, losses))
    assert sum(losses[-2:]) < sum(losses[:2])
