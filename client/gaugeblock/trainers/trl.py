"""Reward functions for TRL: `GRPOTrainer(reward_funcs=[make_reward(url)])`."""

import functools
import statistics
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeAlias, Unpack

from gaugeblock.errors import InvalidSubmission
from gaugeblock.replies import Reply
from gaugeblock.results import Result
from gaugeblock.trainers.core import HookOptions, OnUnavailable, Rewarder, Sample

Rewards: TypeAlias = list[float | None]


class RewardOptions(HookOptions, total=False):
    on_unavailable: OnUnavailable


def make_reward(
    url: str | None = None, *, column: str = "label", **options: Unpack[RewardOptions]
) -> Callable[..., Rewards]:
    """`column` holds the labels. With "skip", an outage or a bad reference gives None, which TRL masks."""
    return functools.partial(gaugeblock, Rewarder(url, **options), column)


def make_async_reward(
    url: str | None = None, *, column: str = "label", **options: Unpack[RewardOptions]
) -> Callable[..., Awaitable[Rewards]]:
    """The same, but TRL runs it beside other async rewards."""
    # A partial, since not every TRL release sees that an object's __call__ is async.
    return functools.partial(gaugeblock_async, Rewarder(url, **options), column)


# TRL names its reward charts after these two.
def gaugeblock(rewarder: Rewarder, column: str, /, completions: Sequence[Reply], **columns: Any) -> Rewards:
    return _rewards(rewarder, rewarder.score(_samples(completions, column, columns)), columns)


async def gaugeblock_async(
    rewarder: Rewarder, column: str, /, completions: Sequence[Reply], **columns: Any
) -> Rewards:
    return _rewards(rewarder, await rewarder.score_async(_samples(completions, column, columns)), columns)


def _samples(completions: Sequence[Reply], column: str, columns: dict[str, Any]) -> list[Sample]:
    if column not in columns:
        raise InvalidSubmission(f"the data set has no {column!r} column: name the specs' column with column=")
    receivers = columns.get("receiver") or [None] * len(completions)
    return [Sample(*fields) for fields in zip(completions, columns[column], receivers, strict=True)]


def _rewards(rewarder: Rewarder, results: list[Result], columns: dict[str, Any]) -> Rewards:
    # Every process must log the same names, which one whose whole batch was skipped could not.
    may_skip = "skip" in (rewarder.on_unavailable, rewarder.on_bad_reference)
    if (log_metric := columns.get("log_metric")) and not may_skip:
        for name in sorted({name for result in results for name in result.metrics}):
            values = [result.metrics[name] for result in results if name in result.metrics]
            log_metric(f"gaugeblock/{name}", statistics.fmean(values))
    return [result.reward for result in results]
