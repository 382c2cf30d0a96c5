"""The real verl. Named so that only `make test-trainers` collects it."""

import pytest

from tests.trainers.support import KINDS, MODEL, check_rewards, documented_flags, drive, export_mixed

REST = (
    f"actor_rollout_ref.model.path={MODEL} algorithm.adv_estimator=grpo actor_rollout_ref.rollout.n=2 "
    "actor_rollout_ref.rollout.name=vllm actor_rollout_ref.actor.use_dynamic_bsz=true"
).split()


@pytest.mark.parametrize(
    ("name", "suffix"), [("compute_score_async", ".parquet"), ("compute_score", ".jsonl")]
)
def test_a_batch_of_mixed_kinds_is_rewarded(embedded, client, tmp_path, name, suffix):
    files = export_mixed(tmp_path, embedded.url, suffix)
    report = drive(
        "verl",
        tmp_path,
        *documented_flags("verl.md", "data.train_files"),
        *documented_flags("verl.md", "+reward"),
        *REST,
        f"data.train_files=[{','.join(map(str, files))}]",
        f"reward.custom_reward_function.name={name}",
        f"reward.custom_reward_function.reward_kwargs.url={embedded.url}",
    )
    check_rewards(report["samples"], client)
    assert report["built"] == {f"gaugeblock-{kind}": 0.5 if kind == "shape" else 1 for kind in KINDS}
