"""The legacy API's rubric. Importable only where that API is."""

import math
import statistics
from typing import Any

import verifiers as vf
from pydantic import BaseModel

from gaugeblock.trainers.core import Rewarder, Sample

METRICS = (
    "spec_reward",
    "built",
    "gates_passed",
    "m_R1_length",
    "m_R2_width",
    "m_R3_thickness",
    "m_R4a_hole_count",
    "m_R4b_hole_diameter",
    "m_R5_hole_pattern",
    "m_R6_material",
    "m_R7_edge_margin",
    "m_R8_z_datum",
    "m_R9_no_other_features",
)
_RESULT = "gaugeblock"


class PlateRubric(vf.Rubric):
    """Functions run in order: the reward makes the one request, and the metrics read its result."""

    def __init__(self, rewarder: Rewarder, metrics: bool) -> None:
        reward = _Reward(rewarder)
        readers = [_Metric(name) for name in METRICS if metrics and name != reward.__name__]
        super().__init__(funcs=[reward, *readers], weights=[1.0] + [0.0] * len(readers))

    async def score_group(self, states: list[Any]) -> None:
        """A rollout with no reward stays out of the baseline, and has no advantage."""
        await super().score_group(states)
        scored = [state["reward"] for state in states if not math.isnan(state["reward"])]
        if len(scored) == len(states):
            return
        for state in states:
            unscored = math.isnan(state["reward"])
            state["advantage"] = 0.0 if unscored else state["reward"] - statistics.fmean(scored)
            for step in state["trajectory"]:
                step["advantage"] = state["advantage"]


class _Reward:
    def __init__(self, rewarder: Rewarder) -> None:
        self._rewarder = rewarder
        self.__name__ = "all_pass_reward" if rewarder.reward == "binary" else "spec_reward"

    async def __call__(self, completion: Any, answer: str, state: Any) -> float | None:
        try:
            [result] = await self._rewarder.score_async([Sample(_plain(completion), answer)])
        except Exception as error:
            # verifiers would turn anything raised into a silent 0, and it averages a returned 0 in.
            state["error"] = vf.InfraError(f"{type(error).__name__}: {error}")
            return math.nan
        if isinstance(state.get("error"), vf.EmptyModelResponseError):
            state["error"] = None  # else an empty reply is sampled again, and so dodges its 0
        state[_RESULT] = result.model_dump(include={"outcome", "detail", "scorer", "fingerprint", "metrics"})
        return result.reward


class _Metric:
    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __call__(self, state: Any) -> float:
        result = state.get(_RESULT)
        return float(result["metrics"][self.__name__]) if result else math.nan


def _plain(completion: Any) -> Any:
    if not isinstance(completion, list):
        return completion
    return [message.model_dump() if isinstance(message, BaseModel) else message for message in completion]
