"""Reward functions for RL trainers: a module for each, over one core."""

from gaugeblock.trainers.decoding import receiver_prompt
from gaugeblock.trainers.receiving import ask_receiver, ask_receiver_async

__all__ = ["ask_receiver", "ask_receiver_async", "receiver_prompt"]
