"""The real OpenRLHF. Named so that only `make test-trainers` collects it."""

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

REST = (
    f"--actor.model_name_or_path {MODEL} --algo.advantage.estimator group_norm "
    "--rollout.n_samples_per_prompt 2 --rollout.batch_size 36"
).split()


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
def test_mixed_kinds_are_rewarded_and_a_bad_reference_is_filtered_out(embedded, client, tmp_path, suffix):
    files = export_mixed(tmp_path, embedded.url, suffix)
    (tmp_path / "reward.py").write_text(documented("openrlhf.md", "from gaugeblock"))
    flags = [flag.replace("$PWD", str(tmp_path)) for flag in documented_flags("openrlhf.md", "--data")]
    mixed = ["--data.prompt_dataset", ",".join(map(str, files))]
    report = drive("openrlhf", tmp_path, *flags, *REST, *mixed, GAUGEBLOCK_URL=embedded.url)
    check_rewards(report["samples"], client)
    assert len(report["kept"]) == len(report["samples"]) - 2
    assert not any(map(is_damaged, report["kept"]))
