"""What travels between an OpenEnv client and its environment."""

from typing import Annotated, Any

from openenv.core.env_server import Action, Observation, State
from pydantic import Field

from gaugeblock.results import Result


class CadAction(Action):
    # Not typed as text: pydantic refuses a lone surrogate, and whatever a model writes must be scored.
    reply: Annotated[Any, Field(description="The model's reply, as text or as chat messages.")]


class CadObservation(Observation):
    messages: list[dict[str, Any]] = Field(description="To add to the model's chat. Show it nothing else.")
    task_id: str
    paid: float | None = Field(None, description="The episode's reward, if it were to end here.")


class CadState(State):
    task_id: str | None = None
    results: list[Result] = Field(default_factory=list, description="The service's, one for each answer.")
