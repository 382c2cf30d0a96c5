"""The volume that a reference's loose triangles enclose. An answer's mesh is never mended in this way."""

import contextlib
from typing import Any

import numpy as np
from manifold3d import Manifold

from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.shape import fins, rooms, seams, solids, topology
from gaugeblock_workers.shape.meshes import Mesh, areas, distinct_rows, volumes

# Of a surface's area, the share that must face one way to say which side the material is on.
_CLEAR_MAJORITY = 0.75
_WALLS_TRIED = 2000
_THINNEST_ROOM = 1e-6  # of the longest side, and about what an STL's numbers can tell apart


class Ambiguous(NotBuilt):
    def __init__(self) -> None:
        why = "the triangles around a space in it face both ways, so that may be material or a cavity"
        super().__init__("no_solid", f"the part's inside is ambiguous: {why}")


def enclosed_by(surface: Mesh) -> Mesh:
    """Triangles may repeat, face the wrong way or stand as fins, so long as the inside is plain."""
    vertices, renumbered = distinct_rows(surface.vertices + 0.0)
    surface = Mesh(vertices, renumbered[surface.triangles].astype(np.uint32))
    # Wide gaps are closed last, since that would also crush small triangles around any other flaw.
    for attempt, widest in (
        (_as_listed, solids.HAIRLINE),
        (_mended, solids.HAIRLINE),
        (_mended, 10 * solids.HAIRLINE),
        (_as_listed, solids.DEFLECTION),
        (_mended, solids.DEFLECTION),
    ):
        with contextlib.suppress(solids.NotClosed):
            return attempt(surface, widest)
    raise solids.NotClosed


def closed(surface: Mesh, widest: float = solids.DEFLECTION) -> Mesh:
    """For a surface with no flaw but gaps, up to the `widest` share of its diagonal."""
    return Mesh.of(_material(_shells(surface, widest)))


def _as_listed(surface: Mesh, widest: float) -> Mesh:
    """Bodies that touch may each have the same triangle, and a whole shell may be listed twice."""
    distinct, copies = _distinct(surface)
    facing = copies[:, 0] - copies[:, 1]
    outer = _turned(distinct.triangles, facing < 0)
    try:
        whole = _material(_shells(Mesh(surface.vertices, outer[facing != 0]), widest))
    except solids.NotClosed:
        if not (abs(facing) > 1).any():
            raise
        whole = _material(_shells(Mesh(surface.vertices, outer.repeat(abs(facing), axis=0)), widest))
    # A triangle that faces both ways is a wall between bodies only if it has material around it.
    walls = surface.vertices[outer[facing == 0]].mean(axis=1)
    if len(walls) and not all(whole.winding_number(walls[:: 1 + len(walls) // _WALLS_TRIED])):
        raise solids.NotClosed
    return Mesh.of(whole)


def _shells(surface: Mesh, widest: float) -> list[Manifold]:
    return [shell.solid() for shell in topology.shells(Mesh.of(solids.close(surface, widest=widest)))]


def _material(shells: list[Manifold]) -> Manifold:
    return solids.union([solids.material(shells)])


def _mended(surface: Mesh, widest: float) -> Mesh:
    """Keeps the triangles that have material on one side only."""
    if not len(surface.triangles):
        raise solids.NotClosed
    walls, copies = _distinct(seams.sewn(surface, widest * float(np.linalg.norm(surface.size))))
    if not len(walls.triangles):
        raise solids.NotClosed
    sides = rooms.on_either_side(walls)
    dividing = sides[:, 0] != sides[:, 1]
    if not dividing.any():
        raise solids.NotClosed
    divisions = Mesh(walls.vertices, walls.triangles[dividing])
    skin, decided = _skin(divisions, copies[dividing] > 0, sides[dividing])
    shells = _shells(skin, solids.HAIRLINE)
    whole = _material(shells)
    if not fins.are_harmless(Mesh(walls.vertices, walls.triangles[~dividing]), whole):
        raise solids.NotClosed
    if not decided and solids.are_nested(shells):
        raise Ambiguous
    return Mesh.of(whole)


def _skin(walls: Mesh, backed: Any, sides: Any) -> tuple[Mesh, bool]:
    """`backed` says on which `sides` the file puts material. Also returns whether it is clear about that."""
    sides = np.unique(sides, return_inverse=True)[1].reshape(-1, 2)
    corners = walls.in_box_of(walls).corners
    area, volume = areas(corners)[:, None], volumes(corners)[:, None]

    def by_room(amounts: Any) -> Any:
        return np.bincount(sides.ravel(), np.broadcast_to(amounts, sides.shape).ravel())

    wall_area, space = np.maximum(by_room(area), np.finfo(float).tiny), by_room(volume * [1, -1])
    behind, ahead = by_room(area * backed) / wall_area, by_room(area * backed[:, ::-1]) / wall_area
    # The outside of a cluster of rooms is the one whose volume is negative.
    cluster = topology.groups(sides[:, 0], sides[:, 1], len(space))
    by_space = np.argsort(space, kind="stable")
    outside = by_space[np.unique(cluster[by_space], return_index=True)[1]]
    inside_out = (behind > ahead)[outside][cluster]
    support = np.where(inside_out, ahead, behind)

    is_outside = np.isin(np.arange(len(space)), outside)
    outermost = by_room(is_outside[sides[:, ::-1]]) > 0
    roomy = ~is_outside & (space > _THINNEST_ROOM * wall_area)
    hollow = roomy & (support < 1 - _CLEAR_MAJORITY)
    decided = (abs(behind - ahead)[outside] >= 2 * _CLEAR_MAJORITY - 1)[cluster]
    # A room that borders the outside is material, unless it is a recess with a lid. Any other must be told.
    if (roomy & np.where(outermost, hollow, ~decided | (~hollow & (support < _CLEAR_MAJORITY)))).any():
        raise Ambiguous
    filled = (~is_outside & ~hollow)[sides]
    triangles = _turned(walls.triangles, filled[:, 1] != inside_out[sides[:, 0]])
    return Mesh(walls.vertices, triangles[filled[:, 0] != filled[:, 1]]), bool(decided.all())


def _distinct(surface: Mesh) -> tuple[Mesh, Any]:
    """Each triangle of three different corners once, with the number of its copies that face each way."""
    triangles = surface.triangles.astype(np.intp)
    facing = np.sign(np.roll(triangles, -1, axis=1) - triangles).sum(axis=1)
    distinct, which = distinct_rows(np.sort(triangles[facing != 0]))
    copies = np.bincount(2 * which + (facing[facing != 0] < 0), minlength=2 * len(distinct))
    return Mesh(surface.vertices, distinct.astype(np.uint32)), copies.reshape(-1, 2)


def _turned(triangles: Any, which: Any) -> Any:
    return np.where(which[:, None], triangles[:, ::-1], triangles)
