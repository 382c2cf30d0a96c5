"""The `gaugeblock-compact` plugin for verifiers: a sender shortens a text, and a receiver restores it."""

from gaugeblock.trainers.verifiers import ChatHarness
from gaugeblock_compact.env import CompactEnv
from gaugeblock_compact.taskset import CompactTaskset

__all__ = ["ChatHarness", "CompactEnv", "CompactTaskset"]
