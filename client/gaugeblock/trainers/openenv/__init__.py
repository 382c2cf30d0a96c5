"""The part and design environments for OpenEnv. `python -m gaugeblock.trainers.openenv` serves them."""

from gaugeblock.trainers.openenv.client import CadEnv
from gaugeblock.trainers.openenv.environment import CadEnvironment, create_app
from gaugeblock.trainers.openenv.models import CadAction, CadObservation, CadState

__all__ = ["CadAction", "CadEnv", "CadEnvironment", "CadObservation", "CadState", "create_app"]
