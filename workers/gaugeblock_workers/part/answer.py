"""From the BREP that a program made to its model. Runs in an inspector that sees no reference."""

from gaugeblock_workers.geometry import material
from gaugeblock_workers.geometry.meshing import meshed
from gaugeblock_workers.geometry.validity import is_valid
from gaugeblock_workers.kernel.inspector import read_brep
from gaugeblock_workers.part.burial import with_buried_faces_sealed
from gaugeblock_workers.part.model import Model
from gaugeblock_workers.part.transfer import Header
from gaugeblock_workers.sandbox.faults import NotBuilt


def transform(brep: bytes, *, fineness: float, fuse: bool | None = None) -> bytes:
    part = read_brep(brep)
    solids = material.solids_of(part)
    if fuse is None and material.may_touch(solids):
        return Header(touching=True).before()
    valid = is_valid(part)
    try:
        boundary, volume, _ = meshed(material.fused(part) if fuse and valid else part, fineness)
    except NotBuilt:
        if valid or not any(abs(solid.Volume()) > 0 for solid in solids):
            raise
        return Header(valid=False).before()
    if fuse is not None:
        boundary = with_buried_faces_sealed(boundary, volume)
    model = Model(boundary, volume, material.count_loose_faces(part))
    return Header(valid=valid, meshed=True).before(model.to_bytes())
