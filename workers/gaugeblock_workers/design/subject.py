"""The part under inspection. Whatever measurements share is worked out once, when it is first needed."""

from collections.abc import Mapping
from functools import cached_property

import cadquery as cq
import numpy as np
from OCP.Bnd import Bnd_Box
from OCP.BRepBndLib import BRepBndLib

from gaugeblock_workers.design.bores import Bores
from gaugeblock_workers.design.search import flat_pieces
from gaugeblock_workers.design.surfaces import Surface, surfaces_of
from gaugeblock_workers.geometry.arrays import Floats, cross, dots, lengths, units
from gaugeblock_workers.geometry.edges import Edges
from gaugeblock_workers.geometry.meshing import FINEST_EDGES, diagonal, meshed
from gaugeblock_workers.geometry.nearest import Finder
from gaugeblock_workers.shape.meshes import Mesh
from gaugeblock_workers.shape.solids import miscounted_volume
from gaugeblock_workers.shape.tessellation import bounding_faces

FINENESS = 1e-3  # of the diagonal
INTEGRATION_ERROR = 1e-6
_ALONG = np.linspace(0, 1, 33).tolist()
_MOST_MISCOUNTED = 1e-3
_COARSER_WITHIN_FACES = 10  # there, the bulges make up for it


class Subject:
    def __init__(
        self, solids: cq.Shape, deflection: float | None, regions: Mapping[str, bytes], whole: bool
    ) -> None:
        """`whole` says that no two of the solids touch or overlap. Raises NotBuilt."""
        self.solids, self.regions, self.whole = solids, regions, whole
        fineness = (
            FINENESS if deflection is None else min(FINENESS, deflection / (diagonal(solids.wrapped) or 1))
        )
        self._fineness = max(fineness, FINEST_EDGES)
        interior = min(FINENESS, _COARSER_WITHIN_FACES * self._fineness)
        self.boundary, self.volume, self.faces = meshed(solids, self._fineness, interior)
        self.size = float(lengths(self.volume.size))
        self._finer: dict[float, tuple[Mesh, float]] = {}

    @property
    def is_curved(self) -> bool:
        return self.boundary.sag > 1e-9 * self.size

    @property
    def blur(self) -> float:
        """How far a face's outline may be from its true edge."""
        return max(min(self._fineness * self.size, self.boundary.sag), 1e-7 * self.size)

    @cached_property
    def patches(self) -> Floats:
        """The boundary's, and the edges of any face that is too thin to be meshed."""
        if sum(1 for _ in bounding_faces(self.solids.wrapped)) <= len(self.faces):
            return self.boundary.patches
        known = set(map(cq.Shape.cast, self.faces))
        edges = [edge for face in self.solids.Faces() if face not in known for edge in face.Edges()]
        lines = np.reshape(
            [[point.toTuple() for point in edge.positions(_ALONG)] for edge in edges], (-1, len(_ALONG), 3)
        )
        sticks = np.stack([lines[:, :-1], lines[:, 1:], lines[:, 1:]], axis=2).reshape(-1, 3, 3)
        return np.concatenate([self.boundary.patches, flat_pieces(sticks)])

    @cached_property
    def finder(self) -> Finder:
        return Finder(self.boundary)

    @cached_property
    def edges(self) -> Edges:
        return Edges(self.boundary)

    @cached_property
    def surfaces(self) -> list[Surface]:
        return surfaces_of(self.edges, self.faces, self.size)

    @cached_property
    def bores(self) -> Bores:
        """Among solids that could not be fused, one may fill another's bore."""
        return Bores(
            self.surfaces,
            self.edges,
            self.finder,
            self.size,
            lambda point: not self.whole and self.holds(point),
        )

    @cached_property
    def bounds(self) -> Floats:
        """The lowest and the highest corner. The kernel's can be too wide, and the mesh's too narrow."""
        inner = np.array([self.volume.vertices.min(axis=0), self.volume.vertices.max(axis=0)])
        if not self.is_curved:
            return inner
        BRepBndLib.AddOptimal_s(self.solids.wrapped, box := Bnd_Box(), False, False)
        outwards = np.array([[-1], [1]])
        beyond = outwards * ([box.CornerMin().Coord(), box.CornerMax().Coord()] - inner)
        # The kernel pads its box by 1e-7.
        bounds: Floats = inner + outwards * np.where(beyond < 3e-7, 0, beyond.clip(0, 2 * self.boundary.sag))
        return bounds

    def holds(self, point: Floats) -> bool:
        """By the solid angle that the surface fills, seen from there."""
        one, two, three = units(self._corners - point).swapaxes(0, 1)
        spreads = 1 + dots(one, two) + dots(two, three) + dots(three, one)
        return bool(np.arctan2(dots(one, cross(two, three)), spreads).sum() > np.pi)

    @cached_property
    def _corners(self) -> Floats:
        return self.volume.corners

    @cached_property
    def crosses_itself(self) -> bool:
        """The kernel's check allows it, and any sum over such a surface is wrong."""
        solid = self.volume.in_box_of(self.volume).solid()
        return bool(miscounted_volume(solid) > _MOST_MISCOUNTED * solid.volume())

    def volume_within(self, deflection: float) -> tuple[Mesh, float]:
        """A closed mesh about that near to the true surface, and how near it is."""
        if self.boundary.sag <= deflection:
            return self.volume, self.boundary.sag
        if deflection not in self._finer:
            boundary, volume, _ = meshed(self.solids, deflection / self.size)
            self._finer[deflection] = volume, boundary.sag
        return self._finer[deflection]
