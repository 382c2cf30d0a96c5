"""The sides of a boundary's triangles, each with the triangle across it."""

from functools import cached_property

import numpy as np

from gaugeblock_workers.geometry.arrays import Floats, Indices, Mask, cross, dots, lengths, units
from gaugeblock_workers.geometry.boundary import Boundary
from gaugeblock_workers.shape.meshes import distinct_rows

_WELD = 1e-8  # of the longest side


class Edges:
    """Side `3 * t + c` of the mesh runs from corner `c` of triangle `t` to the next corner."""

    def __init__(self, boundary: Boundary) -> None:
        self.boundary = boundary
        vertices = boundary.vertices - boundary.vertices.min(axis=0)
        self.joints: Indices = distinct_rows(np.rint(vertices / (_WELD * vertices.max())))[1]
        """For each vertex, a number that it shares with other faces' vertices in the same place."""
        ends = self.joints[boundary.triangles]
        self.first, self.second = ends.ravel(), ends[:, [1, 2, 0]].ravel()
        forwards, backwards = self.first << 32 | self.second, self.second << 32 | self.first
        order = np.argsort(forwards, kind="stable")
        found = order[np.searchsorted(forwards[order], backwards).clip(max=len(order) - 1)]
        self.across: Indices = np.where(forwards[found] == backwards, found, -1)
        self.starts = boundary.corners.reshape(-1, 3)
        self.spans = boundary.corners[:, [1, 2, 0]].reshape(-1, 3) - self.starts

    @cached_property
    def on_outline(self) -> Mask:
        faces = self.boundary.faces.repeat(3)
        outline: Mask = (self.across < 0) | (faces != faces[self.across])
        return outline

    @cached_property
    def between_faces(self) -> Indices:
        """One side for each pair that has a different face on either hand."""
        return np.flatnonzero(self.on_outline & (self.across > np.arange(len(self.across))))

    def normals(self, sides: Indices) -> Floats:
        """Of the true surface, in the middle of these sides."""
        normals, triangles = self.boundary.corner_normals, sides // 3
        return units(normals[triangles, sides % 3] + normals[triangles, (sides + 1) % 3])

    def inwards(self, sides: Indices) -> Floats:
        """The way that the face runs from these sides."""
        return units(cross(self.normals(sides), self.spans[sides]))

    def bows(self, sides: Indices) -> Floats:
        """From the middles of these sides to the true edge, which lies on both of its faces."""
        here, there = self.normals(sides), self.normals(self.across[sides])
        own, other = (self.boundary.bulges.ravel()[each, None] / 4 for each in (sides, self.across[sides]))
        cosines = dots(here, there)[:, None]
        return ((own - cosines * other) * here + (other - cosines * own) * there) / (1.001 - cosines**2)

    def bends(self, sides: Indices) -> Floats:
        """How far the surface turns at these sides, in degrees: above 0 at a ridge, below in a valley."""
        here, there = self.normals(sides), self.normals(self.across[sides])
        turn = cross(here, there)
        sign = np.where(dots(turn, self.spans[sides]) < 0, -1, 1)
        bends: Floats = sign * np.degrees(np.arctan2(lengths(turn), dots(here, there)))
        return bends
