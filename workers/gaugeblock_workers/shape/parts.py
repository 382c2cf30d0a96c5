"""The space that a part's solids fill, meshed as finely as its walls need and the limits allow."""

import contextlib
import math

import cadquery as cq
import numpy as np
from manifold3d import Manifold

from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.shape import solids
from gaugeblock_workers.shape.meshes import MAX_BREP_TRIANGLES, Mesh, TooManyTriangles, check_size
from gaugeblock_workers.shape.tessellation import Tessellator

# Two meshes of one part differ by about half of their blur, which is a share of the volume here.
_MOST_BLUR, _WANTED_BLUR = 0.012, 0.008
_REFINED_TRIANGLES = 30_000
_COARSE_SAG = 6


def filled(part: cq.Shape, *, fuse: bool) -> Mesh:
    """Loose faces, edges and points fill nothing. With `fuse`, the kernel joins the solids first."""
    pieces = _pieces(part)
    whole = solids.union(pieces)
    if fuse:
        first, *others = part.copy().Solids()
        volume, whole = whole.volume(), solids.union(_pieces(first.fuse(*others)))
        if not math.isclose(whole.volume(), volume, rel_tol=_WANTED_BLUR):  # the kernel can fail silently
            raise NotBuilt("no_solid", "fusing the part's solids changed its volume")
    check_size(whole.num_tri(), MAX_BREP_TRIANGLES)
    return Mesh.of(whole, worth_fusing=_may_have_slivers(pieces, whole))


def _pieces(part: cq.Shape) -> list[Manifold]:
    try:
        pieces = (first := Tessellator(part)).solids()
    except TooManyTriangles:
        return Tessellator(part, _COARSE_SAG).solids()
    if not pieces:
        raise NotBuilt("no_solid", "the part holds no solid")
    # A thin curved wall would otherwise miss its own copy, if their seams lay apart.
    volume = sum(piece.volume() for piece in pieces)
    if first.blur > _MOST_BLUR * volume > 0:
        sag = max(_WANTED_BLUR * volume / first.blur, first.triangles / _REFINED_TRIANGLES)
        with contextlib.suppress(NotBuilt):
            return Tessellator(part, sag).solids() if sag < 1 else pieces
    return pieces


def _may_have_slivers(pieces: list[Manifold], whole: Manifold) -> bool:
    """Meshes of curved faces that touch leave slivers between them, which would count as through holes."""
    if len(pieces) == 1 or (whole.genus() == 0 and len(whole.decompose()) == 1):
        return False
    low, high = np.reshape([piece.bounding_box() for piece in pieces], (-1, 2, 3)).swapaxes(0, 1)
    reaches = (low[:, None] <= high + solids.DEFLECTION * (high - low).max()).all(axis=2)
    return bool((reaches & reaches.T).sum() > len(pieces))
