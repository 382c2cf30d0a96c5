"""The `cad` kind: a plate with four holes, measured against its spec."""

import contextlib
from collections.abc import Mapping
from typing import ClassVar

from gaugeblock.kinds.base import Fields, Kind
from gaugeblock.kinds.plate.feedback import PlateFeedback
from gaugeblock.kinds.plate.submission import CadSubmission
from gaugeblock.tasks.sampler import Dimensions, spec_by_id
from gaugeblock.tasks.specs import PlateSpec


class PlateKind(Kind):
    submission = CadSubmission
    example: ClassVar[Fields] = {
        "kind": "cad",
        "completion": "result = cq.Workplane().box(80, 60, 6).faces('>Z').workplane()"
        ".rarray(60, 40, 2, 2).hole(6.5)",
        "spec": {"length": 80, "width": 60, "thickness": 6, "hole_diameter": 6.5, "edge_margin": 10},
    }
    feedback = PlateFeedback()
    options = ("scorer", "extraction", "reward")
    aliases: ClassVar[Mapping[str, str]] = {"spec_id": "spec"}
    bare_label = "a plate spec, or a bundled spec id such as 'plate-01'"

    def read_label(self, label: object) -> Fields | None:
        return super().read_label(label) or ({"spec": label} if _is_spec(label) else None)


def _is_spec(label: object) -> bool:
    if isinstance(label, str):
        with contextlib.suppress(KeyError):
            return bool(spec_by_id(label.strip()))
    if isinstance(label, Mapping):
        return bool(label.keys() & Dimensions._fields)
    return isinstance(label, PlateSpec)


KIND = PlateKind()
