"""Reward functions for TRL: `GRPOTrainer(reward_funcs=[make_reward(url)])`."""

import functools
import re
import statistics
import sys
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeAlias, Unpack

from gaugeblock.errors import InvalidSubmission
from gaugeblock.replies import Reply
from gaugeblock.results import Result
from gaugeblock.trainers.core import HookOptions, OnUnavailable, Rewarder, Sample
from gaugeblock.trainers.metrics import own_metrics, uniform_metrics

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
    return _rewards(rewarder.score(_samples(completions, column, columns)), columns)


async def gaugeblock_async(
    rewarder: Rewarder, column: str, /, completions: Sequence[Reply], **columns: Any
) -> Rewards:
    return _rewards(await rewarder.score_async(_samples(completions, column, columns)), columns)


def _samples(completions: Sequence[Reply], column: str, columns: dict[str, Any]) -> list[Sample]:
    if column not in columns:
        raise InvalidSubmission(f"the data set has no {column!r} column: name the specs' column with column=")
    receivers = columns.get("receiver") or [None] * len(completions)
    return [Sample(*fields) for fields in zip(completions, columns[column], receivers, strict=True)]


def _rewards(results: list[Result], columns: dict[str, Any]) -> Rewards:
    if log_metric := columns.get("log_metric"):
        metrics = list(map(own_metrics if _pools_names() else uniform_metrics, results))
        for name in sorted({name for each in metrics for name in each}):
            values = [each[name] for each in metrics if name in each]
            # TRL weighs a process by the number of values that it logs.
            for mean in [statistics.fmean(values)] * len(values):
                log_metric(f"gaugeblock/{name}", mean)
    return [result.reward for result in results]


def _pools_names() -> bool:
    """An older TRL needs every process to log the same names."""
    release = re.match(r"(\d+)\.(\d+)", getattr(sys.modules.get("trl"), "__version__", ""))
    return not release or tuple(map(int, release.groups())) >= (1, 20)
