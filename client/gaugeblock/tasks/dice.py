"""Random choices that are the same in every release, on every Python."""

import math
import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """Python promises a stable sequence only for `random()`, so every choice is made from that."""

    def __init__(self, *key: object) -> None:
        self._random = random.Random("/".join(map(str, key))).random

    def chance(self, probability: float) -> bool:
        return self._random() < probability

    def pick(self, choices: Sequence[T]) -> T:
        return choices[int(self._random() * len(choices))]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return sorted(items, key=lambda _: self._random())

    def number(self, low: float, high: float, step: float = 1) -> float:
        """A multiple of `step` between the two. If there is none, the least above `low`."""
        least = math.ceil(low / step)
        return step * self.pick(range(least, max(math.floor(high / step), least) + 1))


def n(*values: float) -> str:
    """As a prompt or a program writes them."""
    return ", ".join(f"{round(value, 4) + 0.0:g}" for value in values)
