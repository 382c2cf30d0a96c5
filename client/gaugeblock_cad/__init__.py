"""The `gaugeblock-cad` plugin for verifiers: model a plate in CadQuery, scored by the service."""

from gaugeblock.trainers.verifiers import ChatHarness
from gaugeblock_cad.env import CadEnv
from gaugeblock_cad.legacy import load_environment
from gaugeblock_cad.taskset import CadTaskset

__all__ = ["CadEnv", "CadTaskset", "ChatHarness", "load_environment"]
