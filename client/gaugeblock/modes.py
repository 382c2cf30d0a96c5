"""How a verdict becomes a reward."""

from typing import Literal, TypeAlias

RewardMode: TypeAlias = Literal["continuous", "binary"]
"""With binary, a pass earns 1 and anything else 0."""
