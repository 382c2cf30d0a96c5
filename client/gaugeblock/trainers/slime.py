"""The reward function for slime: `--custom-rm-path gaugeblock.trainers.slime.reward_func`."""

from typing import Any

from gaugeblock.trainers.core import Rewarder, Sample, levelled


async def reward_func(args: object, sample: Any, **_: object) -> Any:
    """A reward for a sample, or a list for a list. Under `--reward-key`, each is a dict with the metrics."""
    batched = isinstance(sample, list | tuple)
    samples = (
        Sample(one.response, one.label, (getattr(one, "metadata", None) or {}).get("receiver"))
        for one in (sample if batched else [sample])
    )
    results = levelled(await Rewarder(getattr(args, "rm_url", None)).score_async(samples))
    keyed = getattr(args, "reward_key", None)
    rewards = [{"reward": result.reward, **result.metrics} if keyed else result.reward for result in results]
    return rewards if batched else rewards[0]
