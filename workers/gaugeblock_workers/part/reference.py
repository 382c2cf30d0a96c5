"""From a reference to its model. Runs in an inspector that sees no answer."""

import cadquery as cq

from gaugeblock_workers.geometry import material
from gaugeblock_workers.geometry.meshing import diagonal, meshed
from gaugeblock_workers.kernel.inspector import read_brep
from gaugeblock_workers.part.burial import with_buried_faces_sealed
from gaugeblock_workers.part.features import find_features
from gaugeblock_workers.part.model import Model
from gaugeblock_workers.part.surfaces import Surfaces
from gaugeblock_workers.part.transfer import Header
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.shape.step import read_step

# Shares of the diagonal.
DEFAULT_TOLERANCE, _LEAST_TOLERANCE, _COARSEST = 1e-3, 1e-6, 1e-3


def transform(data: bytes, *, form: str, tolerance: float | None, fuse: bool | None = None) -> bytes:
    """For the form "code", `data` is the BREP that the code made."""
    part = read_brep(data) if form == "code" else read_step(data)
    if form == "step" and not part.Solids():
        part = material.sewn(part)
    solids = material.solids_of(part)
    if fuse is None and material.may_touch(solids):
        return Header(touching=True).before()
    if not (size := diagonal(cq.Compound.makeCompound(solids).wrapped)):
        raise NotBuilt("no_solid", "the part holds no solid")
    tolerance = tolerance or DEFAULT_TOLERANCE * size
    if tolerance < (least := _LEAST_TOLERANCE * size):
        why = f"a part of this size cannot be held to a tolerance of {tolerance:g} mm"
        raise NotBuilt("unmeasurable", f"{why}: the least is {least * 1.05:.2g}")
    fineness = min(tolerance / size / 2, _COARSEST)
    boundary, volume, faces = meshed(material.fused(part) if fuse else part, fineness)
    if fuse is not None:
        boundary = with_buried_faces_sealed(boundary, volume)
    surfaces = Surfaces(boundary, faces, size)
    loose_faces, features = material.count_loose_faces(part), find_features(surfaces, tolerance)
    model = Model(boundary, volume, loose_faces, tolerance, surfaces.of_face, surfaces.all, features)
    return Header(meshed=True, fineness=fineness).before(model.to_bytes())
