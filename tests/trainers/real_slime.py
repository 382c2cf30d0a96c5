"""The real slime. Named so that only `make test-trainers` collects it."""

import pytest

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


def rollout(folder, url, *flags):
    documented_ones = documented_flags("slime.md", "--prompt-data") + documented_flags(
        "slime.md", "--custom-config"
    )
    return drive("slime", folder, *documented_ones, *REST, "--rm-url", url, *flags, GAUGEBLOCK_DEADLINE="60")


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
