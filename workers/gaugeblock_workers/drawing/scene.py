"""What a judge asks to have drawn. It is plain data, since a slot parses no geometry."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

Vector: TypeAlias = Sequence[float]
Role: TypeAlias = Literal["region", "missing", "stray", "failed"]


@dataclass(frozen=True)
class Box:
    low: Vector
    high: Vector


@dataclass(frozen=True)
class Cylinder:
    """From the centre of one end to that of the other."""

    start: Vector
    end: Vector
    diameter: float


@dataclass(frozen=True)
class Drilled:
    box: Box
    holes: Sequence[Cylinder]


@dataclass(frozen=True)
class Triangles:
    vertices: Sequence[Vector]
    triangles: Sequence[Sequence[int]]


@dataclass(frozen=True)
class PackedMesh:
    """What an inspector's `shape.meshes.Mesh.to_bytes` gave."""

    data: bytes


@dataclass(frozen=True)
class PackedModel:
    """What an inspector's `part.model.Model.to_bytes` gave."""

    data: bytes


@dataclass(frozen=True)
class Polylines:
    lines: Sequence[Sequence[Vector]]


@dataclass(frozen=True)
class Point:
    at: Vector
    label: str = ""


Body: TypeAlias = Box | Cylinder | Drilled | Triangles | PackedMesh | PackedModel


@dataclass(frozen=True)
class Overlay:
    """Shown through the part, in its role's colour. Overlays with one role and legend share an entry."""

    geometry: Body | Polylines | Point
    role: Role
    legend: str = ""


@dataclass(frozen=True)
class Wanted:
    """What the part should be. Surfaces that are over `tolerance` from the other's are missing or stray."""

    body: Body
    tolerance: float


@dataclass(frozen=True)
class Pose:
    """Turn and scale the part about the origin, then shift it."""

    rotation: Sequence[Vector] = ((1, 0, 0), (0, 1, 0), (0, 0, 1))
    scale: float = 1
    shift: Vector = (0, 0, 0)


@dataclass(frozen=True)
class Scene:
    brep: bytes
    overlays: Sequence[Overlay] = ()
    wanted: Wanted | None = None
    pose: Pose | None = None
    """Moves the part alone."""
