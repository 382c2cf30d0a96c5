"""The solids of a part as one material, however they were left."""

import contextlib

import cadquery as cq
import numpy as np
from OCP.Bnd import Bnd_Box
from OCP.BRepBndLib import BRepBndLib
from OCP.BRepBuilderAPI import BRepBuilderAPI_Sewing
from OCP.TopAbs import TopAbs_ShapeEnum as Kind
from OCP.TopExp import TopExp_Explorer

from gaugeblock_workers.shape.remakes import GEOMETRY_ERRORS
from gaugeblock_workers.shape.tessellation import each

_VOLUME_SLACK = 1e-4


def solids_of(part: cq.Shape) -> list[cq.Solid]:
    """Unlike CadQuery's list, this has a solid that occurs twice two times."""
    return [cq.Shape.cast(solid) for solid in each(part.wrapped, Kind.TopAbs_SOLID)]


def may_touch(solids: list[cq.Solid]) -> bool:
    boxes = []
    for solid in solids if len(solids) > 1 else ():
        BRepBndLib.Add_s(solid.wrapped, box := Bnd_Box(), False)
        if not box.IsVoid():
            boxes.append((box.CornerMin().Coord(), box.CornerMax().Coord()))
    low, high = np.reshape(boxes, (-1, 2, 3)).swapaxes(0, 1)
    reaches = (low[:, None] <= high).all(axis=2)
    return bool((reaches & reaches.T).sum() > len(boxes))


def fused(part: cq.Shape) -> cq.Shape:
    """With no face left inside, or as it was if the kernel cannot do that. The kernel may also hang."""
    solids = part.copy().Solids()
    # CadQuery raises ValueError where the kernel gives it no shape. The kernel can also fail silently.
    with contextlib.suppress(ValueError, *GEOMETRY_ERRORS):
        whole, volumes = (
            solids[0].fuse(*solids[1:]) if solids[1:] else solids[0],
            [s.Volume() for s in solids],
        )
        if (
            whole.isValid()
            and whole.Volume() / max(volumes) > 1 - _VOLUME_SLACK
            and (whole.Volume() / sum(volumes) < 1 + _VOLUME_SLACK)
        ):
            return whole
    return part


def sewn(surfaces: cq.Shape) -> cq.Shape:
    """The solids that loose faces enclose."""
    (sewing := BRepBuilderAPI_Sewing()).Add(surfaces.wrapped)
    sewing.Perform()
    shells = [] if sewing.SewedShape().IsNull() else cq.Shape.cast(sewing.SewedShape()).Shells()
    return cq.Compound.makeCompound(map(cq.Solid.makeSolid, shells))


def count_loose_faces(part: cq.Shape) -> int:
    explorer, count = TopExp_Explorer(part.wrapped, Kind.TopAbs_FACE, Kind.TopAbs_SOLID), 0
    while explorer.More():
        count += 1
        explorer.Next()
    return count
