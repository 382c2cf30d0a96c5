"""From a reference to its mesh. Runs in an inspector that sees no answer."""

import io

import cadquery as cq
import numpy as np
from manifold3d import Manifold
from OCP.IFSelect import IFSelect_ReturnStatus
from OCP.STEPControl import STEPControl_Reader
from trimesh.exchange.stl import load_stl

from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.sandbox.inspector import read_brep
from gaugeblock_workers.shape import solids, tessellation, topology
from gaugeblock_workers.shape.meshes import MAX_FILE_TRIANGLES, MAX_PROGRAM_TRIANGLES, Mesh, check_size

_MOST_MISCOUNTED = 0.01


def transform(data: bytes, *, form: str) -> bytes:
    """For the form "code", `data` is the BREP that the code made."""
    mesh = Mesh.of({"code": _from_brep, "step": _from_step, "stl": _from_stl}[form](data))
    # Above what an answer may have, the check would take longer than is allowed.
    if len(mesh.triangles) <= MAX_PROGRAM_TRIANGLES:
        solid = mesh.in_box_of(mesh).solid()
        if solids.miscounted_volume(solid) > _MOST_MISCOUNTED * solid.volume():
            raise NotBuilt("no_solid", "the part's surface passes through itself")
    return mesh.to_bytes()


def _from_brep(brep: bytes) -> Manifold:
    return tessellation.filled(read_brep(brep), MAX_PROGRAM_TRIANGLES)


def _from_step(text: bytes) -> Manifold:
    reader = STEPControl_Reader()
    if reader.ReadStream("reference", io.BytesIO(text)) != IFSelect_ReturnStatus.IFSelect_RetDone:
        raise NotBuilt("no_solid", "the text is not STEP, or is cut short")
    if not reader.TransferRoots() or reader.OneShape().IsNull():
        raise NotBuilt("no_solid", "the STEP text holds no shape")
    if (part := cq.Shape.cast(reader.OneShape())).Solids():
        return tessellation.filled(part, MAX_FILE_TRIANGLES)
    return _enclosed_by(tessellation.surface(part, MAX_FILE_TRIANGLES))


def _from_stl(data: bytes) -> Manifold:
    try:
        loaded = load_stl(io.BytesIO(data))
    except ValueError as error:
        raise NotBuilt("no_solid", f"the STL cannot be read: {error}") from None
    # A text STL may hold several named solids.
    if not (pieces := [piece["vertices"] for piece in loaded.get("geometry", {"": loaded}).values()]):
        raise NotBuilt("no_solid", "the data is not STL, is cut short, or holds no triangle")
    check_size(sum(map(len, pieces)) // 3, MAX_FILE_TRIANGLES)
    vertices, corners = np.unique(np.concatenate(pieces, dtype=float) + 0.0, axis=0, return_inverse=True)
    return _enclosed_by(Mesh(vertices, corners.reshape(-1, 3).astype(np.uint32)))


def _enclosed_by(surface: Mesh) -> Manifold:
    shells = topology.shells(Mesh.of(solids.close(surface)))
    return solids.union([solids.material([shell.solid() for shell in shells])])
