"""From a reference to its mesh. Runs in an inspector that sees no answer."""

import contextlib
import itertools

import cadquery as cq

from gaugeblock_workers.kernel.inspector import read_brep
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.shape import solids
from gaugeblock_workers.shape.enclosure import closed, enclosed_by
from gaugeblock_workers.shape.meshes import MAX_BREP_TRIANGLES, Mesh
from gaugeblock_workers.shape.parts import filled
from gaugeblock_workers.shape.remakes import remakes
from gaugeblock_workers.shape.step import read_step
from gaugeblock_workers.shape.stl import read_stl
from gaugeblock_workers.shape.tessellation import Tessellator

_MOST_MISCOUNTED = 0.01


def transform(data: bytes, *, form: str, polish: bool = False) -> bytes:
    """For the form "code", `data` is the BREP that the code made."""
    if form == "stl":
        mesh = enclosed_by(read_stl(data))
    elif form == "code":
        mesh = filled(read_brep(data), polish=polish)
    elif (part := read_step(data)).Solids():
        mesh = filled(part, polish=polish)
    else:
        mesh = _enclosed_by_faces(part)
    # Above what an answer may have, the check would take longer than is allowed.
    if len(mesh.triangles) <= MAX_BREP_TRIANGLES:
        solid = mesh.in_box_of(mesh).solid()
        if solids.miscounted_volume(solid) > _MOST_MISCOUNTED * solid.volume():
            raise NotBuilt("no_solid", "the part's surface passes through itself")
    return mesh.to_bytes()


def _enclosed_by_faces(part: cq.Shape) -> Mesh:
    for version in itertools.chain([part], remakes(part)):
        surface = Tessellator(version).surface()
        for enclose in (closed, enclosed_by):
            with contextlib.suppress(solids.NotClosed):
                return enclose(surface)
    raise solids.NotClosed
