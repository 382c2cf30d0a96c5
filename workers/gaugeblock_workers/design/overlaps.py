"""How far a part trespasses on a region of any shape."""

import numpy as np

from gaugeblock_workers.design.search import Worst, flat_pieces, worst
from gaugeblock_workers.geometry.arrays import Floats, cross, dots, lengths, units
from gaugeblock_workers.geometry.boundary import Boundary
from gaugeblock_workers.geometry.nearest import Finder
from gaugeblock_workers.shape.meshes import Mesh

_GIVE, _FEW = 0.9, 256


def trespass(part: Mesh, region: Mesh, rule: str, limit: float) -> Worst:
    # Giving way by less than the limit hides no breach, and leaves no slivers where surfaces coincide.
    moves = _GIVE * limit * _vertex_normals(region) * (1 if rule == "inside" else -1)
    lenient, material = region._replace(vertices=region.vertices + moves).solid(), part.solid()
    wrong = (
        material - lenient
        if rule == "inside"
        else lenient - material
        if rule == "filled"
        else material ^ lenient
    )
    if wrong.is_empty():
        return Worst(0, np.zeros(3))
    border, offence = finder_of(region), finder_of(Mesh.of(wrong))

    def depths(points: Floats) -> Floats:
        return lengths(points - border.beneath(points)[1])

    def measure(pieces: Floats) -> tuple[Floats, Floats]:
        values = depths(pieces.reshape(-1, 3)).reshape(-1, 6)
        longest = lengths(pieces[:, [1, 2, 0]] - pieces[:, :3]).max(axis=1)
        return values, values.max(axis=1) + 0.3 * longest  # no point is farther than that from all six

    within = middles(offence)
    if (found := depths(some := few(within))).max(initial=0) > 2 * limit and len(some) < len(within):
        return Worst(found.max(), some[found.argmax()])  # it has failed, and by about this much
    found = depths(within) if len(some) < len(within) else found
    # The overlap's own corners and middles find its depth, but for a ridge between them. Few rounds do.
    on_surface = worst(
        flat_pieces(offence.boundary.corners), measure, limit, limit / 10, most_pieces=500, rounds=8
    )
    return (
        Worst(found.max(), within[found.argmax()]) if found.max(initial=0) > on_surface.value else on_surface
    )


def middles(finder: Finder) -> Floats:
    """Points half way through a solid, from each of its triangles."""
    boundary = finder.boundary
    inwards = -boundary.directions
    starts = boundary.corners.mean(axis=1) + 1e-9 * np.ptp(boundary.vertices) * inwards
    hits = finder.ahead(starts, inwards)
    leaves = np.isfinite(hits.distances) & (dots(hits.normals, inwards) > 0)
    points: Floats = starts[leaves] + hits.distances[leaves, None] / 2 * inwards[leaves]
    return points


def few(points: Floats) -> Floats:
    """From the middle of a ball every triangle is as near as any, so each point costs the whole mesh."""
    return points[:: 1 + len(points) // _FEW]


def finder_of(mesh: Mesh) -> Finder:
    corners = mesh.corners
    normals = units(cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])).repeat(3, axis=0)
    numbers = np.arange(len(normals)).reshape(-1, 3)
    return Finder(
        Boundary(corners.reshape(-1, 3), normals, numbers, np.zeros(len(numbers), int), np.zeros(1, bool))
    )


def _vertex_normals(mesh: Mesh) -> Floats:
    corners = mesh.corners
    after, before = units(corners[:, [1, 2, 0]] - corners), units(corners[:, [2, 0, 1]] - corners)
    weighted = units(cross(after, before)) * np.arccos(dots(after, before).clip(-1, 1))[..., None]
    np.add.at(sums := np.zeros_like(mesh.vertices), mesh.triangles, weighted)
    return units(sums)
