"""Reward functions for OpenRLHF, which loads `reward_func` from the file that `--reward.remote_url` names."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Unpack

from gaugeblock.trainers.core import HookOptions, Rewarder, Sample, levelled
from gaugeblock.trainers.decoding import without_prompt
from gaugeblock.trainers.metrics import uniform_metrics


def reward_func(
    queries: Sequence[str], prompts: Sequence[str], labels: Sequence[object], **_: object
) -> dict[str, Any]:
    """Numbers for one query, which is how OpenRLHF calls it and what it wraps in tensors; else lists."""
    return _rewards(Rewarder(), queries, prompts, labels)


def make_reward(url: str | None = None, **options: Unpack[HookOptions]) -> Callable[..., dict[str, Any]]:
    """A `reward_func` with options."""
    return functools.partial(_rewards, Rewarder(url, **options))


def _rewards(
    rewarder: Rewarder, queries: Sequence[str], prompts: Sequence[str], labels: Sequence[object], **_: object
) -> dict[str, Any]:
    samples = (
        Sample(without_prompt(query, prompt), label)
        for query, prompt, label in zip(queries, prompts, labels, strict=True)
    )
    results = levelled(rewarder.score(samples))
    rewards, metrics = [result.reward for result in results], list(map(uniform_metrics, results))
    if len(results) == 1:
        return {"rewards": rewards[0], "scores": rewards[0], "extra_logs": metrics[0]}
    logs = {name: [each[name] for each in metrics] for name in (metrics[0] if metrics else ())}
    return {"rewards": rewards, "scores": rewards, "extra_logs": logs}
