"""Reward functions for RL trainers: a module for each, over one core."""

from gaugeblock.trainers.decoding import receiver_prompt

__all__ = ["receiver_prompt"]
