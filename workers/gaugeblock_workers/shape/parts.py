"""The space that a part's solids fill, meshed as finely as its walls need and the limits allow."""

import contextlib
import math
from typing import NamedTuple

import cadquery as cq
import numpy as np
from manifold3d import Manifold

from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.shape import solids
from gaugeblock_workers.shape.meshes import MAX_BREP_TRIANGLES, Mesh, TooManyTriangles, check_size
from gaugeblock_workers.shape.remakes import GEOMETRY_ERRORS
from gaugeblock_workers.shape.tessellation import Tessellator

# Two meshes of one part differ by about half of their blur, which is a share of the volume here.
_MOST_BLUR, _WANTED_BLUR = 0.012, 0.008
_REFINED_TRIANGLES = 40_000
_COARSE_SAG = 6


class _Meshed(NamedTuple):
    pieces: list[Manifold]
    remade: bool
    blurred: bool = False


def filled(part: cq.Shape, *, polish: bool) -> Mesh:
    """Loose faces, edges and points fill nothing. `polish` mends what makes a mesh rough, and may be slow."""
    pieces, remade, blurred = _meshed(part, refine=polish)
    whole = solids.union(pieces)
    slivers = _may_have_slivers(pieces, whole)
    if polish and slivers:
        # CadQuery raises ValueError where the kernel gives it no shape.
        with contextlib.suppress(NotBuilt, ValueError, *GEOMETRY_ERRORS):
            first, *others = part.copy().Solids()
            fused = solids.union(_meshed(first.fuse(*others), refine=True, may_remake=remade).pieces)
            # The kernel can fail silently.
            if math.isclose(fused.volume(), whole.volume(), rel_tol=_WANTED_BLUR):
                whole = fused
    check_size(whole.num_tri(), MAX_BREP_TRIANGLES)
    return Mesh.of(whole, rough=slivers or blurred)


def _meshed(part: cq.Shape, *, refine: bool, may_remake: bool = True) -> _Meshed:
    """A mesh of the part as it was described is never given up for one of a remake."""
    try:
        pieces = (first := Tessellator(part, may_remake=may_remake)).solids()
    except TooManyTriangles:
        coarse = Tessellator(part, _COARSE_SAG, may_remake=may_remake)
        return _Meshed(coarse.solids(), coarse.remade)
    if not pieces:
        raise NotBuilt("no_solid", "the part holds no solid")
    # A thin curved wall would miss its own copy, if their seams lay apart.
    volume = sum(piece.volume() for piece in pieces)
    if not first.blur > _MOST_BLUR * volume > 0 or first.triangles >= _REFINED_TRIANGLES:
        return _Meshed(pieces, first.remade)
    if not refine:
        return _Meshed(pieces, first.remade, blurred=True)
    sag = max(_WANTED_BLUR * volume / first.blur, first.triangles / _REFINED_TRIANGLES)
    return _Meshed(Tessellator(part, sag, may_remake=first.remade).solids(), first.remade)


def _may_have_slivers(pieces: list[Manifold], whole: Manifold) -> bool:
    """Meshes of curved faces that touch leave slivers between them, which would count as through holes."""
    if len(pieces) == 1 or (whole.genus() == 0 and len(whole.decompose()) == 1):
        return False
    low, high = np.reshape([piece.bounding_box() for piece in pieces], (-1, 2, 3)).swapaxes(0, 1)
    reaches = (low[:, None] <= high + solids.DEFLECTION * (high - low).max()).all(axis=2)
    return bool((reaches & reaches.T).sum() > len(pieces))
