"""The slot's side of telling a right shape that is out of place."""

import contextlib
import dataclasses
from collections.abc import Callable

from pydantic import TypeAdapter

from gaugeblock.kinds.referenced import RIGHT_SHAPE
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.sandbox.jail import Jail, Limits
from gaugeblock_workers.shape.facts import Misplacement

_NEARLY_RIGHT = 0.95
_MISPLACEMENTS = "gaugeblock_workers.shape.misplacement"
_MISPLACEMENT = TypeAdapter[Misplacement | None](Misplacement | None)


def find_misplacement(
    reference: bytes, answer: bytes, iou: float, limits: Limits, jail: Jail, *, as_models: bool = False
) -> Misplacement | None:
    """Takes what was compared, and the IoU that it had. Raises NotBuilt."""
    options = {"split": len(reference), "iou": iou, "as_models": as_models, "right": RIGHT_SHAPE}
    # A part passes only if it is right.
    options["least"] = RIGHT_SHAPE if as_models else _NEARLY_RIGHT
    return jail.inspect(reference + answer, limits, _MISPLACEMENTS, _MISPLACEMENT, **options)


def with_part_fix(found: Misplacement, passes_as_part: Callable[[str], bool]) -> Misplacement:
    """No alignment of a shape turns it. Those of a part do, but a part is held to more, so it is tried."""
    with contextlib.suppress(NotBuilt):
        if not found.fix and found.iou >= RIGHT_SHAPE and passes_as_part(found.least_alignment):
            return dataclasses.replace(found, fix={"kind": "part", "align": found.least_alignment})
    return found
