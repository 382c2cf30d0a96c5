"""From surfaces to the material that they enclose, with every point counted once."""

import numpy as np
from manifold3d import Manifold, ManifoldError, OpType

from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.shape.meshes import Mesh

DEFLECTION = 0.001
HAIRLINE = 1e-6
_ENCLOSED = 0.99


class NotClosed(NotBuilt):
    def __init__(self) -> None:
        why = "it has a gap, or faces that point different ways"
        super().__init__("no_solid", f"the part's surface does not close into a volume: {why}")


def close(surface: Mesh, *, widest: float = DEFLECTION) -> Manifold:
    """Join loose triangles along their edges, across gaps up to the `widest` share of the diagonal."""
    if not np.isfinite(surface.vertices).all():
        raise NotBuilt("unmeasurable", "the part's coordinates are not finite numbers")
    if len(surface.triangles):
        mesh = surface.native()
        for share in sorted({0, HAIRLINE, widest}):
            try:
                return Manifold(mesh.merge(share * float(np.linalg.norm(surface.size))))
            except ManifoldError:
                continue
    raise NotClosed


def material(shells: list[Manifold]) -> Manifold:
    """A shell that faces inwards is a cavity in the smallest piece around it. Any other holds material."""
    shells = sorted(shells, key=lambda shell: -abs(shell.volume()))
    pieces: list[Manifold] = []
    for shell in shells:
        space = _right_side_out(shell)
        # The largest shell says which way is out.
        hosts = reversed(range(len(pieces))) if shell.volume() * shells[0].volume() < 0 else ()
        for host in hosts:
            if (space ^ pieces[host]).volume() >= _ENCLOSED * space.volume():
                pieces[host] -= space
                break
        else:
            pieces.append(space)
    return Manifold.batch_boolean(pieces, OpType.Add)


def are_nested(shells: list[Manifold]) -> bool:
    """Whether the way that they face decides what is material."""
    largest, *others = sorted(map(_right_side_out, shells), key=lambda shell: -shell.volume())
    hollowed = material([largest, *map(_turned, others)])
    return bool(hollowed.volume() < (1 - 1e-9) * material([largest, *others]).volume())


def union(solids: list[Manifold]) -> Manifold:
    whole = Manifold.batch_boolean(solids, OpType.Add)
    low, high = np.reshape(whole.bounding_box(), (2, 3))
    if whole.is_empty() or not whole.volume() > 1e-12 * whole.surface_area() * (high - low).min():
        raise NotBuilt("no_solid", "the part has no volume")
    return whole


def miscounted_volume(solid: Manifold) -> float:
    """Zero unless the surface passes through itself.

    A mesh's volume counts each point w times, where w is how often the surface winds around it. Its
    intersection with itself counts the point w * w times, which is more unless w is 0 or 1.
    """
    volume: float = solid.volume()
    # A copy that is barely moved is several times faster to intersect, and can hide only so much.
    nudge = 1e-10 * max(map(abs, solid.bounding_box()))
    nudged = solid.translate((0.3 * nudge, 0.5 * nudge, 0.7 * nudge))
    if (solid ^ nudged).volume() - volume + nudge * solid.surface_area() < 1e-7 * volume:
        return 0.0
    return max(0.0, float((solid ^ solid).volume()) - volume)


def _right_side_out(shell: Manifold) -> Manifold:
    return shell if shell.volume() >= 0 else _turned(shell)


def _turned(shell: Manifold) -> Manifold:
    mesh = Mesh.of(shell)
    return mesh._replace(triangles=mesh.triangles[:, ::-1]).solid()
