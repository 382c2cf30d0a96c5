"""The earlier revision that a change order starts from. The order of random draws is part of the format."""

import random
import zlib

from gaugeblock.tasks.sampler import Dimensions, margin_range
from gaugeblock.tasks.specs import PlateSpec
from gaugeblock.text import utf8

_TRIES = 200
_SLACK = 1e-9


def revision_a(spec: PlateSpec) -> PlateSpec:
    """A plate one or two dimensions away from `spec`, far enough that leaving it unchanged fails."""
    rng = random.Random(zlib.crc32(utf8(f"edit:{spec.id}")))
    target = Dimensions(*spec.dimensions)
    for _ in range(_TRIES):
        changes = {}
        for field in rng.sample(Dimensions._fields, rng.choice((1, 2))):
            value = getattr(target, field)
            change = rng.choice((-1, 1)) * rng.choice((0.1, 0.15, 0.2, 0.25)) * value
            changes[field] = max(0.5, round((value + change) * 2) / 2)
        earlier = target._replace(**changes)
        if _feasible(earlier) and _tells_apart(earlier, target):
            return PlateSpec(id=spec.id, **earlier._asdict())
    raise ValueError(f"no feasible plate lies near {spec.dimensions}")


def _feasible(plate: Dimensions) -> bool:
    low, high = margin_range(plate.length, plate.width, plate.hole_diameter)
    return (
        low - _SLACK <= plate.edge_margin <= high + _SLACK
        and plate.thickness <= min(plate.length, plate.width) / 5 + _SLACK
        and plate.hole_diameter >= 4 - _SLACK
    )


def _tells_apart(earlier: Dimensions, target: Dimensions) -> bool:
    return any(
        abs(old - new) > (0.45 if field == "hole_diameter" else 0.75)
        for field, old, new in zip(Dimensions._fields, earlier, target, strict=True)
    )
