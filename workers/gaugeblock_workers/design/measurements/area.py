"""The area of the whole surface."""

from OCP.BRepGProp import BRepGProp
from OCP.GProp import GProp_GProps

from gaugeblock_workers.design.facts import CROSSED, Reading, reading
from gaugeblock_workers.design.subject import INTEGRATION_ERROR, Subject
from gaugeblock_workers.shape.meshes import areas

_MOST_HIDDEN_BY_FACETS = 0.05


def measure(subject: Subject) -> Reading:
    if subject.crosses_itself:
        return CROSSED
    mesh = subject.volume if subject.whole else subject.volume_within(1e-4 * subject.size)[0]
    faceted = areas(mesh.corners).sum()
    if not (subject.whole and subject.is_curved):
        return reading(area=faceted)
    BRepGProp.SurfaceProperties_s(subject.solids.wrapped, exact := GProp_GProps(), INTEGRATION_ERROR)
    return reading(area=exact.Mass() if abs(exact.Mass() / faceted - 1) < _MOST_HIDDEN_BY_FACETS else faceted)
