"""The `gaugeblock-part` plugin for verifiers: build exactly the part that is asked for."""

from gaugeblock.tasks.parts import part_tasks
from gaugeblock.trainers.verifiers import ChatHarness
from gaugeblock_cad.env import CadEnv
from gaugeblock_cad.labelled import LabelledTaskset

__all__ = ["CadEnv", "ChatHarness", "PartTaskset"]


class PartTaskset(LabelledTaskset):
    generate = part_tasks
