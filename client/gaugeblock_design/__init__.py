"""The `gaugeblock-design` plugin for verifiers: design a part that meets requirements."""

from gaugeblock.tasks.designs import design_tasks
from gaugeblock.trainers.verifiers import ChatHarness
from gaugeblock_cad.env import CadEnv
from gaugeblock_cad.labelled import LabelledTaskset

__all__ = ["CadEnv", "ChatHarness", "DesignTaskset"]


class DesignTaskset(LabelledTaskset):
    generate = design_tasks
