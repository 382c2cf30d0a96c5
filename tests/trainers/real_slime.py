"""The real slime. Named so that only `make test-trainers` collects it."""

import pytest

from tests.support.evals import dead_service
from tests.trainers.support import (
    MODEL,
    check_rewards,
    documented,
    documented_flags,
    drive,
    export_mixed,
    is_damaged,
)

REST = f"--hf-checkpoint {MODEL} --num-rollout 1 --rollout-num-gpus 1 --reward-key reward".split()


def rollout(folder, url, *flags, deadline="60"):
    copied = [flag for start in ("--prompt-data", "--custom") for flag in documented_flags("slime.md", start)]
    return drive("slime", folder, *copied, *REST, "--rm-url", url, *flags, GAUGEBLOCK_DEADLINE=deadline)


@pytest.fixture
def folder(embedded, tmp_path):
    files = export_mixed(tmp_path, embedded.url, ".jsonl")
    (tmp_path / "train.jsonl").write_bytes(b"".join(file.read_bytes() for file in files))
    (tmp_path / "reward.yaml").write_text(documented("slime.md", "gaugeblock:"))
    return tmp_path


@pytest.mark.parametrize("manner", [[], ["--group-rm"]], ids=["one by one", "by group"])
def test_mixed_kinds_are_rewarded_and_a_bad_reference_is_masked(embedded, client, folder, manner):
    report = rollout(folder, embedded.url, "--rollout-batch-size=36", "--n-samples-per-prompt=2", *manner)
    check_rewards(report["samples"], client)
    for sample in report["samples"]:
        assert sample["trained"] == (sample["advantage"] != 0) == (not is_damaged(sample))


def test_parquet_is_read_for_training_and_for_evaluation(embedded, client, folder):
    export_mixed(folder, embedded.url, ".parquet")
    flags = "--prompt-data part.parquet --rollout-batch-size 2 --n-samples-per-prompt 2 "
    flags += "--eval-prompt-data designs design.parquet --n-samples-per-eval-prompt 2"
    report = rollout(folder, embedded.url, *flags.split())
    check_rewards(report["samples"], client, tasks=2)
    assert sorted(reward == 1 for reward in report["evaluation"]["designs"]) == [False, False, True, True]


def test_an_outage_is_masked(folder):
    with dead_service() as url:
        report = rollout(folder, url, "--rollout-batch-size=2", "--n-samples-per-prompt=2", deadline="0.5")
    assert [(sample["trained"], sample["advantage"]) for sample in report["samples"]] == [(False, 0)] * 4
