"""Triangle meshes: as arrays, as manifold3d's solids, and as the bytes that leave an inspector."""

import os
import struct
from typing import Any, NamedTuple, Self

import numpy as np
from manifold3d import Manifold, Mesh64, OpType
from numpy.typing import NDArray

from gaugeblock_workers.sandbox.channel import MAX_REPLY_BYTES
from gaugeblock_workers.sandbox.faults import NotBuilt

MAX_BREP_TRIANGLES = 100_000
MAX_STL_TRIANGLES = 335_000  # a binary STL of 16 MiB holds 335,542

Points = NDArray[np.float64]
_HEADER = struct.Struct("<?II7x")  # the slot reads the first byte, and no other


class TooManyTriangles(NotBuilt):
    pass


class Mesh(NamedTuple):
    vertices: Points
    triangles: NDArray[np.uint32]
    rough: bool = False
    """Whether fusing its solids, or meshing them more finely, would give a truer one."""

    @classmethod
    def of(cls, solid: Manifold, *, rough: bool = False) -> Self:
        mesh = solid.to_mesh64()
        return cls(np.array(mesh.vert_properties), np.array(mesh.tri_verts, np.uint32), rough)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        _, points, count = _HEADER.unpack_from(data)
        vertices = np.frombuffer(data, np.float64, 3 * points, _HEADER.size)
        triangles = np.frombuffer(data, np.uint32, 3 * count, _HEADER.size + vertices.nbytes)
        return cls(vertices.reshape(-1, 3), triangles.reshape(-1, 3))

    def to_bytes(self) -> bytes:
        header = _HEADER.pack(self.rough, len(self.vertices), len(self.triangles))
        data = header + self.vertices.tobytes() + self.triangles.tobytes()
        if len(data) > MAX_REPLY_BYTES:
            raise NotBuilt("too_large", f"the part's mesh is over {MAX_REPLY_BYTES >> 20} MiB")
        return data

    def native(self) -> Mesh64:
        return Mesh64(self.vertices, self.triangles.astype(np.uint64, order="C"))

    def solid(self) -> Manifold:
        return Manifold(self.native())

    @property
    def corners(self) -> Points:
        return self.vertices[self.triangles]

    @property
    def centre(self) -> Points:
        centre: Points = (self.vertices.min(axis=0) + self.vertices.max(axis=0)) / 2
        return centre

    @property
    def size(self) -> Points:
        size: Points = np.ptp(self.vertices, axis=0)
        return size

    def in_box_of(self, other: "Mesh") -> Self:
        """Moved and scaled by what would centre `other` and give it a longest side of 1."""
        return self._replace(vertices=(self.vertices - other.centre) / other.size.max())


def areas(corners: Points) -> Points:
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    lengths: Points = np.linalg.norm(normals, axis=1)
    return lengths / 2


def volumes(corners: Points) -> Points:
    """Of the tetrahedra from the origin to each triangle. Over a closed surface, they add up to its own."""
    products: Points = (np.cross(corners[:, 0], corners[:, 1]) * corners[:, 2]).sum(axis=1)
    return products / 6


def distinct_rows(rows: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """As `np.unique(rows, axis=0, return_inverse=True)`, which takes seconds for a large STL."""
    order = np.lexsort(rows.T[::-1])
    new = np.ones(len(rows), bool)
    new[1:] = (rows[order[1:]] != rows[order[:-1]]).any(axis=1)
    which = np.empty(len(rows), np.intp)
    which[order] = new.cumsum() - 1
    return rows[order[new]], which


def check_size(triangles: int, most: int) -> None:
    if triangles > most:
        raise TooManyTriangles("too_large", f"the part's mesh has more than {most:,} triangles")


def _use_one_thread() -> None:
    """The jail refuses threads. manifold3d has no setting for them, but counts the usable cores only once."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    try:
        cubes = [Manifold.cube().translate((step / 2, 0, 0)) for step in range(4)]
        Manifold.batch_boolean(cubes, OpType.Add).volume()
    finally:
        os.sched_setaffinity(0, cores)


_use_one_thread()
