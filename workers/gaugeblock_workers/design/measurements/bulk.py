"""Volume, area and centre of mass."""

import numpy as np
from OCP.BRepGProp import BRepGProp
from OCP.GProp import GProp_GProps

from gaugeblock_workers.design.facts import Reading, reading, unmeasured
from gaugeblock_workers.design.subject import Subject
from gaugeblock_workers.geometry.arrays import Floats, lengths
from gaugeblock_workers.shape import solids
from gaugeblock_workers.shape.meshes import Mesh, areas, volumes

_INTEGRATION_ERROR = 1e-7
_MOST_MISCOUNTED = 1e-3


def measure(subject: Subject) -> Reading:
    mesh = subject.volume if subject.whole else subject.volume_within(1e-4 * subject.size)[0]
    volume, area, centre = _of_mesh(mesh)
    if solids.miscounted_volume(solid := mesh.in_box_of(mesh).solid()) > _MOST_MISCOUNTED * solid.volume():
        return unmeasured("the surface passes through itself")
    if subject.whole and subject.boundary.sag > 1e-9 * subject.size:
        volume, area, centre = _with_curves(subject, volume, area, centre)
    x, y, z = centre
    return reading([centre], volume=volume, area=area, x=x, y=y, z=z)


def _of_mesh(mesh: Mesh) -> tuple[float, float, Floats]:
    corners = mesh.corners - mesh.centre
    shares = volumes(corners)
    return shares.sum(), areas(corners).sum(), mesh.centre + shares @ corners.sum(axis=1) / 4 / shares.sum()


def _with_curves(subject: Subject, volume: float, area: float, centre: Floats) -> tuple[float, float, Floats]:
    """The kernel's figures are exact, but it can go wrong in silence, so the mesh must bear them out."""
    boundary = subject.boundary
    slivers = boundary.areas * boundary.bulges.sum(axis=1) / 12
    estimate = volume + slivers.sum()
    centre = (volume * centre + slivers @ boundary.corners.mean(axis=1)) / estimate
    doubt = np.abs(slivers).sum() / 2 + 1e-6 * volume
    BRepGProp.VolumeProperties_s(subject.solids.wrapped, inside := GProp_GProps(), _INTEGRATION_ERROR)
    BRepGProp.SurfaceProperties_s(subject.solids.wrapped, outside := GProp_GProps(), _INTEGRATION_ERROR)
    exact_centre = np.array(inside.CentreOfMass().Coord())
    agrees = abs(abs(inside.Mass()) - estimate) <= doubt and lengths(exact_centre - centre) <= boundary.sag
    area = outside.Mass() if abs(outside.Mass() / area - 1) < 0.05 else area
    return (abs(inside.Mass()), area, exact_centre) if agrees else (estimate, area, centre)
