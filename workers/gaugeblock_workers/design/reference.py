"""From a region that is given as a reference to its mesh. Runs in an inspector that sees no answer."""

import cadquery as cq

from gaugeblock_workers.design.facts import REGION_HEADER
from gaugeblock_workers.design.overlaps import few, finder_of, middles
from gaugeblock_workers.design.subject import FINENESS
from gaugeblock_workers.geometry import material
from gaugeblock_workers.geometry.arrays import lengths
from gaugeblock_workers.geometry.meshing import diagonal, meshed
from gaugeblock_workers.kernel.inspector import read_brep
from gaugeblock_workers.shape.enclosure import enclosed_by
from gaugeblock_workers.shape.step import read_step
from gaugeblock_workers.shape.stl import read_stl


def transform(data: bytes, *, form: str, deflection: float) -> bytes:
    """For the form "code", `data` is the BREP that the code made."""
    if form == "stl":
        mesh, sag = enclosed_by(read_stl(data)), 0.0
    else:
        part = read_brep(data) if form == "code" else read_step(data)
        part = material.sewn(part) if form == "step" and not part.Solids() else part
        size = diagonal(cq.Compound.makeCompound(material.solids_of(part)).wrapped)
        boundary, mesh, _ = meshed(part, min(FINENESS, deflection / (size or 1)))
        sag = boundary.sag
    within = few(middles(finder := finder_of(mesh)))
    inradius = lengths(within - finder.beneath(within)[1]).max(initial=0)
    return REGION_HEADER.pack(sag, inradius) + mesh.to_bytes()
