"""Volume and centre of mass."""

import numpy as np
from OCP.BRepGProp import BRepGProp
from OCP.GProp import GProp_GProps

from gaugeblock_workers.design.facts import CROSSED, Reading, reading
from gaugeblock_workers.design.subject import INTEGRATION_ERROR, Subject
from gaugeblock_workers.geometry.arrays import Floats, lengths
from gaugeblock_workers.shape.meshes import volumes


def measure(subject: Subject) -> Reading:
    if subject.crosses_itself:
        return CROSSED
    mesh = subject.volume if subject.whole else subject.volume_within(1e-4 * subject.size)[0]
    corners = mesh.corners - mesh.centre
    shares = volumes(corners)
    volume, centre = shares.sum(), mesh.centre + shares @ corners.sum(axis=1) / 4 / shares.sum()
    if subject.whole and subject.is_curved:
        volume, centre = _with_curves(subject, volume, centre)
    x, y, z = centre
    return reading([centre], volume=volume, x=x, y=y, z=z)


def _with_curves(subject: Subject, volume: float, centre: Floats) -> tuple[float, Floats]:
    """The kernel's figures are exact, but it can go wrong in silence, so the mesh must bear them out."""
    boundary = subject.boundary
    slivers = boundary.areas * boundary.bulges.sum(axis=1) / 12
    estimate = volume + slivers.sum()
    centre = (volume * centre + slivers @ boundary.corners.mean(axis=1)) / estimate
    doubt = np.abs(slivers).sum() / 2 + 1e-6 * volume
    BRepGProp.VolumeProperties_s(subject.solids.wrapped, exact := GProp_GProps(), INTEGRATION_ERROR)
    exact_centre = np.array(exact.CentreOfMass().Coord())
    agrees = abs(abs(exact.Mass()) - estimate) <= doubt and lengths(exact_centre - centre) <= boundary.sag
    return (abs(exact.Mass()), exact_centre) if agrees else (estimate, centre)
