"""A NeMo Gym resources server for every kind that one reply answers."""

from collections.abc import Iterable
from typing import Any, ClassVar

from nemo_gym.base_resources_server import (
    BaseResourcesServerConfig,
    BaseVerifyRequest,
    BaseVerifyResponse,
    ReverifyMode,
    SimpleResourcesServer,
)
from nemo_gym.judge import JudgeError
from pydantic import ConfigDict, Field

from gaugeblock.replies import Message
from gaugeblock.results import Result
from gaugeblock.trainers.core import Rewarder, Sample


class GaugeblockConfig(BaseResourcesServerConfig):
    REVERIFY_MODE: ClassVar[ReverifyMode] = ReverifyMode.STATELESS

    options: dict[str, Any] = Field(default_factory=dict)
    """Those of every hook, but for the token: Gym serves its config to whoever asks."""


class VerifyRequest(BaseVerifyRequest):
    model_config = ConfigDict(extra="allow")

    label: Any = None


class VerifyResponse(BaseVerifyResponse):
    model_config = ConfigDict(extra="allow")


class GaugeblockServer(SimpleResourcesServer):
    ray_enabled: ClassVar[bool] = False
    config: GaugeblockConfig
    _rewarder: Rewarder

    def model_post_init(self, context: Any) -> None:
        super().model_post_init(context)
        if "token" in self.config.options:
            raise ValueError("set GAUGEBLOCK_TOKEN in place of options.token: Gym shares its config")
        self._rewarder = Rewarder(**self.config.options)

    async def verify(self, body: VerifyRequest) -> VerifyResponse:
        row = body.model_dump()
        [result] = await self._rewarder.score_async([Sample(_chat(row["response"]["output"]), body.label)])
        if result.status == "unavailable":
            # Gym masks the row, keeps it out of the results, and tries it again on a resume.
            raise JudgeError(result.detail)
        return VerifyResponse(**row | _verdict(result, row))


def _chat(output: Iterable[dict[str, Any]]) -> list[Message]:
    """From the items of the Responses API. Reasoning and what tools said are no part of an answer."""
    messages: list[dict[str, Any]] = []
    for item in output:
        if item["type"] == "message":
            messages.append({"role": item["role"], "content": item["content"]})
        elif item["type"] in ("function_call", "custom_tool_call"):
            if not messages or messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant", "content": None})
            messages[-1].setdefault("tool_calls", []).append(item)
    return list(messages)


def _verdict(result: Result, row: dict[str, Any]) -> dict[str, Any]:
    if result.bad_reference:
        return {
            "reward": 0.0,  # Gym has no row without one
            "mask_sample": True,
            "failure_kind": "gaugeblock:bad_reference",
            "failure_reason": result.detail,
            # Where older releases of NeMo RL look for the mask.
            "instance_config": {**(row.get("instance_config") or {}), "mask_sample": True},
        }
    return {
        "reward": result.reward,
        "gaugeblock": result.model_dump(include={"kind", "outcome", "detail", "scorer", "fingerprint"}),
        # Gym averages each top-level number over the rows that have it, so kinds may be mixed.
        **{f"{result.kind}_{name}": value for name, value in result.metrics.items()},
    }
