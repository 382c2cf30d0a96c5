"""Reward functions for verl: `reward.custom_reward_function.path=pkg://gaugeblock.trainers.verl`."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from gaugeblock.results import Result
from gaugeblock.trainers.core import HookOptions, Rewarder, Sample, levelled
from gaugeblock.trainers.metrics import uniform_metrics

ExtraInfo: TypeAlias = Mapping[str, Any] | None
Scores: TypeAlias = dict[str, float | None]

# verl passes keywords of its own along with `reward_kwargs`.
_OPTIONS = ("url", *HookOptions.__annotations__)


def compute_score(
    data_source: object, solution_str: str, ground_truth: object, extra_info: ExtraInfo = None, **options: Any
) -> Scores:
    return compute_score_batch([data_source], [solution_str], [ground_truth], [extra_info], **options)[0]


async def compute_score_async(
    data_source: object, solution_str: str, ground_truth: object, extra_info: ExtraInfo = None, **options: Any
) -> Scores:
    results = await _rewarder(options).score_async([_sample(solution_str, ground_truth, extra_info)])
    return _scores(results)[0]


def compute_score_batch(
    data_sources: Sequence[object],
    solution_strs: Sequence[str],
    ground_truths: Sequence[object],
    extra_infos: Sequence[ExtraInfo],
    **options: Any,
) -> list[Scores]:
    samples = [_sample(*fields) for fields in zip(solution_strs, ground_truths, extra_infos, strict=True)]
    return _scores(_rewarder(options).score(samples))


def _rewarder(options: dict[str, Any]) -> Rewarder:
    return Rewarder(**{name: options[name] for name in _OPTIONS if name in options})


def _sample(reply: str, label: object, extra_info: ExtraInfo) -> Sample:
    return Sample(reply, label, (extra_info or {}).get("receiver"))


def _scores(results: list[Result]) -> list[Scores]:
    return [{"score": result.reward, **uniform_metrics(result)} for result in levelled(results)]
