"""A meshed part and the features of a reference, as they pass between inspectors."""

import dataclasses
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self, TypeAlias

import numpy as np

from gaugeblock_workers.geometry.arrays import Floats, Indices, pack, unpack
from gaugeblock_workers.geometry.boundary import Boundary
from gaugeblock_workers.part.facts import Outline
from gaugeblock_workers.shape import topology
from gaugeblock_workers.shape.meshes import Mesh, volumes

Form: TypeAlias = Literal["plane", "cylinder", "cone", "sphere", "torus", "freeform"]


@dataclass(frozen=True)
class Surface:
    """Faces that touch and lie on one plane, cylinder and so on."""

    form: Form
    origin: list[float]
    axis: list[float]
    radius: float = 0.0
    """Of a cylinder, a sphere, or a torus's tube."""
    turn: float = 0.0
    """How far its normal swings along that radius, in degrees."""


@dataclass(frozen=True)
class Feature:
    noun: str
    size: str
    place: str
    surfaces: list[int]
    is_body: bool = False


@dataclass(frozen=True)
class Model:
    boundary: Boundary
    volume: Mesh
    loose_faces: int = 0
    # The rest is known only of a reference.
    tolerance: float = 0.0
    surface_of: Indices = dataclasses.field(default_factory=lambda: np.empty(0, np.int64))
    """For each face."""
    surfaces: list[Surface] = dataclasses.field(default_factory=list)
    features: list[Feature] = dataclasses.field(default_factory=list)

    def to_bytes(self) -> bytes:
        notes = json.dumps([self.loose_faces, self.tolerance, self.surfaces, self.features], default=vars)
        rest = self.volume.vertices, self.volume.triangles, self.surface_of, np.array(notes.encode())
        return pack([*self.boundary.arrays(), *rest])

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        boundary = Boundary.read(arrays := unpack(data))
        vertices, triangles, surface_of, notes = arrays
        loose_faces, tolerance, surfaces, features = json.loads(notes.item())
        described = [Surface(**each) for each in surfaces], [Feature(**each) for each in features]
        return cls(boundary, Mesh(vertices, triangles), loose_faces, tolerance, surface_of, *described)

    def placed(self, matrix: Floats, shift: Floats) -> Self:
        volume = self.volume._replace(vertices=self.volume.vertices @ matrix.T + shift)
        return dataclasses.replace(self, boundary=self.boundary.placed(matrix, shift), volume=volume)

    @cached_property
    def outline(self) -> Outline:
        mesh = self.volume
        bodies, cavities, holes = topology.counts(mesh)
        measures = (*mesh.vertices.min(axis=0), *mesh.size, volumes(mesh.corners - mesh.centre).sum())
        x, y, z, length, width, height, volume = (float(f"{each:.7g}") + 0.0 for each in measures)
        faces = len(self.boundary.in_cavity)
        return Outline((x, y, z), (length, width, height), volume, bodies, cavities, holes, faces)
