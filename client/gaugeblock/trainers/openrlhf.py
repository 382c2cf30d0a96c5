"""The reward function for OpenRLHF, whose `--reward.remote_url` names a .py file that imports it."""

from collections.abc import Sequence
from typing import Any

from gaugeblock.trainers.core import Rewarder, Sample, levelled
from gaugeblock.trainers.decoding import without_prompt


def reward_func(
    queries: Sequence[str], prompts: Sequence[str], labels: Sequence[object], **_: object
) -> dict[str, Any]:
    """Numbers for one query, which is how OpenRLHF calls it and what it wraps in tensors; else lists."""
    samples = (
        Sample(without_prompt(query, prompt), label)
        for query, prompt, label in zip(queries, prompts, labels, strict=True)
    )
    results = levelled(Rewarder().score(samples))
    if len(results) == 1:
        return {"rewards": results[0].reward, "scores": results[0].reward, "extra_logs": results[0].metrics}
    rewards = [result.reward for result in results]
    names = results[0].metrics if results else ()
    logs = {name: [result.metrics[name] for result in results] for name in names}
    return {"rewards": rewards, "scores": rewards, "extra_logs": logs}
