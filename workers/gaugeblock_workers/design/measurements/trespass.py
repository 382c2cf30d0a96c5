"""How far material goes where it must not, or is missing where it must be."""

from typing import Any

from gaugeblock_workers.design import overlaps
from gaugeblock_workers.design.depths import deepest, farthest
from gaugeblock_workers.design.facts import REGION_HEADER, Reading, reading
from gaugeblock_workers.design.search import Worst
from gaugeblock_workers.design.spaces import Box, Cylinder
from gaugeblock_workers.design.subject import Subject
from gaugeblock_workers.shape.meshes import Mesh


def measure(subject: Subject, rule: str, region: dict[str, Any] | str, tolerance: float) -> Reading:
    if isinstance(region, str):
        prepared = subject.regions[region]
        sag, inradius = REGION_HEADER.unpack_from(prepared)
        mesh = Mesh.from_bytes(prepared[REGION_HEADER.size :])
        part, own_sag = subject.volume_within(tolerance / 10)
        allowed = max(_allowed(rule, tolerance, inradius), 2 * (sag + own_sag), 1e-6 * subject.size)
        found = overlaps.trespass(part, mesh, rule, allowed)
    else:
        space = Box(**region["box"]) if "box" in region else Cylinder(**region["cylinder"])
        allowed = max(_allowed(rule, tolerance, space.inradius), 2 * subject.blur)
        if rule != "inside" and subject.holds(space.centre) == (rule == "keep_out"):
            found, allowed = Worst(space.inradius, space.centre), min(allowed, space.inradius / 2)
        else:
            found = (farthest if rule == "inside" else deepest)(subject.patches, space, allowed)
    allowed += 1e-7 * subject.size
    return reading([found.place] * int(found.value > allowed), depth=max(found.value, 0), allowed=allowed)


def _allowed(rule: str, tolerance: float, inradius: float) -> float:
    """Nothing can reach deep into a thin region, so its tolerance shrinks or it could never fail."""
    return tolerance if rule == "inside" or inradius > 1.1 * tolerance else min(tolerance, inradius / 2)
