"""The bundled specs. The order of random draws is part of the format: ids must keep their numbers."""

import functools
import math
import random
from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

from gaugeblock.tasks.specs import PlateSpec

Split: TypeAlias = Literal["fixed", "train", "eval", "test", "replication"]


class Dimensions(NamedTuple):
    length: float
    width: float
    thickness: float
    hole_diameter: float
    edge_margin: float


_FIXED = [
    Dimensions(80, 60, 6, 6.5, 10),
    Dimensions(120, 80, 8, 8.5, 12),
    Dimensions(60, 60, 4, 5.5, 8),
    Dimensions(100, 40, 5, 6.5, 9),
    Dimensions(150, 100, 10, 10.5, 15),
    Dimensions(70, 50, 3, 4.5, 7),
    Dimensions(90, 90, 6, 8.5, 12.5),
    Dimensions(200, 120, 12, 13, 20),
    Dimensions(55, 45, 4, 5, 7.5),
    Dimensions(110, 70, 7, 9, 11),
]
_GENERATED, _HELD_OUT = 230, 60
_GENERATED_SEED, _TEST_SEED, _REPLICATION_SEED = 20260813, 20260927, 20261003


def specs(split: Split) -> tuple[PlateSpec, ...]:
    return _splits()[split]


def spec_by_id(spec_id: str) -> PlateSpec:
    """Raises KeyError for an id that is not bundled."""
    return _by_id()[spec_id]


def margin_range(length: float, width: float, hole_diameter: float) -> tuple[float, float]:
    """The edge margins that leave enough material around and between the holes."""
    return max(5, hole_diameter / 2 + 2), min(25, (min(length, width) - hole_diameter - 4) / 2)


@functools.cache
def _by_id() -> dict[str | None, PlateSpec]:
    return {spec.id: spec for split in _splits().values() for spec in split}


@functools.cache
def _splits() -> dict[Split, tuple[PlateSpec, ...]]:
    rng = random.Random(_GENERATED_SEED)
    generated = [_spec(f"gen-{number:04}", _draw(rng)) for number in range(_GENERATED)]
    by_area = sorted(generated, key=lambda spec: spec.length * spec.width)
    evaluation = by_area[:10] + by_area[-10:] + by_area[10:200:20]
    train = [spec for spec in by_area if spec not in evaluation]
    rng.shuffle(train)
    test = _held_out("test", _TEST_SEED, avoiding=generated)
    return {
        "fixed": tuple(_spec(f"plate-{number:02}", fixed) for number, fixed in enumerate(_FIXED, 1)),
        "train": tuple(train),
        "eval": tuple(evaluation),
        "test": test,
        "replication": _held_out("rep", _REPLICATION_SEED, avoiding=[*generated, *test]),
    }


def _held_out(prefix: str, seed: int, avoiding: Iterable[PlateSpec]) -> tuple[PlateSpec, ...]:
    rng = random.Random(seed)
    taken = {spec.dimensions for spec in avoiding}
    drawn: list[PlateSpec] = []
    while len(drawn) < _HELD_OUT:
        if (dimensions := _draw(rng)) not in taken:
            taken.add(dimensions)
            drawn.append(_spec(f"{prefix}-{len(drawn) + 1:04}", dimensions))
    return tuple(drawn)


def _draw(rng: random.Random) -> Dimensions:
    def on_grid(low: float, high: float) -> float:
        return rng.randrange(math.ceil(low * 2), math.floor(high * 2) + 1) / 2

    while True:
        length, width, thickness = on_grid(40, 220), on_grid(30, 160), on_grid(3, 14)
        diameter = on_grid(4, min(13, width / 2 - 6) - 0.5)
        low, high = margin_range(length, width, diameter)
        if math.ceil(low * 2) <= math.floor(high * 2) and thickness <= min(length, width) / 5:
            return Dimensions(length, width, thickness, diameter, on_grid(low, high))


def _spec(spec_id: str, dimensions: Dimensions) -> PlateSpec:
    return PlateSpec(id=spec_id, **dimensions._asdict())
