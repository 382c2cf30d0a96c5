"""The reward function for slime: `--custom-rm-path gaugeblock.trainers.slime.reward_func`."""

import statistics
from collections.abc import Iterator
from typing import Any

from gaugeblock.results import Result
from gaugeblock.trainers.core import Rewarder, Sample, levelled
from gaugeblock.trainers.metrics import uniform_metrics

_FILTER = f"{__name__}.level_groups"
# The only one of slime's rollouts that runs the filter.
_ROLLOUT = "slime.rollout.sglang_rollout.generate_rollout"
_UNSCORED = "gaugeblock_unscored"


async def reward_func(args: object, sample: Any, **_: object) -> Any:
    """A reward for a sample, or a list for a list. Under `--reward-key`, each is a dict with the metrics."""
    batched = isinstance(sample, list | tuple)
    given = sample if batched else [sample]
    samples = (
        Sample(one.response, one.label, (getattr(one, "metadata", None) or {}).get("receiver"))
        for one in given
    )
    results = await _rewarder(args).score_async(samples)
    for one, result in zip(given, results, strict=True):
        if result.status != "scored":
            _mask(one, result)
    keyed = getattr(args, "reward_key", None)
    rewards = [
        {"reward": result.reward or 0.0, **uniform_metrics(result)} if keyed else result.reward or 0.0
        for result in levelled(results)
    ]
    return rewards if batched else rewards[0]


def level_groups(args: object, groups: list[Any]) -> None:
    """For `--rollout-sample-filter-path`. A masked sample counts in its group's mean, so it is given that."""
    key = getattr(args, "reward_key", None)
    for group in groups:
        samples = list(_flattened(group))
        unscored = [one for one in samples if one.metadata.get(_UNSCORED)]
        scored = [one.get_reward_value(args) for one in samples if not one.metadata.get(_UNSCORED)]
        for one in unscored if scored else ():
            mean = statistics.fmean(scored)
            one.reward = {**one.reward, key: mean} if key else mean


def _rewarder(args: object) -> Rewarder:
    """slime puts each key of its `--custom-config-path` file on `args`."""
    rewarder = Rewarder(**{"url": getattr(args, "rm_url", None), **(getattr(args, "gaugeblock", None) or {})})
    paths = (
        getattr(args, "rollout_sample_filter_path", None),
        getattr(args, "rollout_function_path", _ROLLOUT),
    )
    if rewarder.on_unavailable == "skip" and paths != (_FILTER, _ROLLOUT):
        raise ValueError(
            f"on_unavailable: skip needs slime's default rollout and --rollout-sample-filter-path {_FILTER}, "
            "or an outage would count as 0 in its group's mean"
        )
    return rewarder


def _mask(sample: Any, result: Result) -> None:
    # An evaluation's samples are in no group, and it averages them whether or not they are masked.
    if result.status == "unavailable" and getattr(sample, "group_index", None) is None:
        result.raise_for_status()
    sample.remove_sample = True
    sample.metadata = {**(getattr(sample, "metadata", None) or {}), _UNSCORED: True}


def _flattened(group: list[Any]) -> Iterator[Any]:
    for member in group:
        yield from member if isinstance(member, list) else [member]
