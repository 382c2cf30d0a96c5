"""From a reference to its mesh. Runs in an inspector that sees no answer."""

import io

import cadquery as cq
import numpy as np
from numpy.typing import NDArray
from OCP.IFSelect import IFSelect_ReturnStatus
from OCP.STEPControl import STEPControl_Reader
from trimesh.exchange.stl import load_stl

from gaugeblock_workers.kernel.inspector import read_brep
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.shape import solids, topology
from gaugeblock_workers.shape.meshes import MAX_BREP_TRIANGLES, MAX_STL_TRIANGLES, Mesh, check_size
from gaugeblock_workers.shape.parts import filled
from gaugeblock_workers.shape.tessellation import Tessellator

_MOST_MISCOUNTED = 0.01


def transform(data: bytes, *, form: str, polish: bool = False) -> bytes:
    """For the form "code", `data` is the BREP that the code made."""
    if form == "stl":
        mesh = _enclosed_by(_read_stl(data))
    elif form == "code":
        mesh = filled(read_brep(data), polish=polish)
    elif (part := _read_step(data)).Solids():
        mesh = filled(part, polish=polish)
    else:
        mesh = _enclosed_by(Tessellator(part).surface())
    # Above what an answer may have, the check would take longer than is allowed.
    if len(mesh.triangles) <= MAX_BREP_TRIANGLES:
        solid = mesh.in_box_of(mesh).solid()
        if solids.miscounted_volume(solid) > _MOST_MISCOUNTED * solid.volume():
            raise NotBuilt("no_solid", "the part's surface passes through itself")
    return mesh.to_bytes()


def _read_step(text: bytes) -> cq.Shape:
    reader = STEPControl_Reader()
    if reader.ReadStream("reference", io.BytesIO(text)) != IFSelect_ReturnStatus.IFSelect_RetDone:
        raise NotBuilt("no_solid", "the text is not STEP in ASCII or UTF-8, or is cut short")
    if not reader.TransferRoots() or reader.OneShape().IsNull():
        raise NotBuilt("no_solid", "the STEP text holds no shape")
    return cq.Shape.cast(reader.OneShape())


def _read_stl(data: bytes) -> Mesh:
    try:
        loaded = load_stl(io.BytesIO(data))
    except ValueError as error:
        raise NotBuilt("no_solid", f"the STL cannot be read: {error}") from None
    # A text STL may hold several named solids.
    if not (pieces := [piece["vertices"] for piece in loaded.get("geometry", {"": loaded}).values()]):
        raise NotBuilt(
            "no_solid", "the data is not STL, is cut short, has stray bytes at its end, or is empty"
        )
    check_size(sum(map(len, pieces)) // 3, MAX_STL_TRIANGLES)
    vertices, corners = np.unique(np.concatenate(pieces, dtype=float) + 0.0, axis=0, return_inverse=True)
    return Mesh(vertices, _without_inner_walls(corners.reshape(-1, 3)).astype(np.uint32))


def _without_inner_walls(triangles: NDArray[np.intp]) -> NDArray[np.intp]:
    """Bodies that touch may each have the same triangle, facing the other."""
    distinct, which = np.unique(np.sort(triangles), axis=0, return_inverse=True)
    facing = np.zeros(len(distinct), int)
    np.add.at(facing, which, np.sign(np.roll(triangles, -1, axis=1) - triangles).sum(axis=1))
    return np.where(facing[:, None] > 0, distinct, distinct[:, ::-1]).repeat(np.abs(facing), axis=0)


def _enclosed_by(surface: Mesh) -> Mesh:
    shells = topology.shells(Mesh.of(solids.close(surface)))
    return Mesh.of(solids.union([solids.material([shell.solid() for shell in shells])]))
