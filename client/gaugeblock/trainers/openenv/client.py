"""OpenEnv's client, with this environment's types."""

from typing import Any

from openenv.core.client_types import StepResult
from openenv.core.env_client import EnvClient

from gaugeblock.trainers.openenv.models import CadAction, CadObservation, CadState


class CadEnv(EnvClient[CadAction, CadObservation, CadState]):
    def __init__(self, base_url: str | None = None, **options: Any) -> None:
        # OpenEnv's 60 s would cut short the environment's own deadline. Pings notice a dead server.
        super().__init__(base_url, **{"message_timeout_s": None, **options})

    def _step_payload(self, action: CadAction) -> dict[str, Any]:
        return dict(action)

    def _parse_result(self, payload: dict[str, Any]) -> StepResult[CadObservation]:
        ending = {"reward": payload["reward"], "done": payload["done"]}
        return StepResult(CadObservation(**payload["observation"], **ending), **ending)

    def _parse_state(self, payload: dict[str, Any]) -> CadState:
        return CadState(**payload)
