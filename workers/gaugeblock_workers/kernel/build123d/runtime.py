"""What the branch loads, and the role that its forks take."""

import gc
import sys
from collections.abc import Callable

from gaugeblock_workers.kernel import allocator, hashing, program, runtime, tuning
from gaugeblock_workers.sandbox.channel import Channel

del sys.modules["build123d"]  # where the builder had barred it
# Only `detect_primitives` needs these, and they would double the time and memory that loading takes.
with tuning.deferred_imports("sklearn", "sklearn.cluster"):
    import build123d as bd

from gaugeblock_workers.kernel.build123d.dialects import Build123dDialects  # noqa: E402


def _prepare() -> Callable[[Channel], None]:
    bd.Shape.__hash__ = lambda shape: hashing.order_of(shape.wrapped) if shape._wrapped is not None else 0
    return program.prepare(Build123dDialects)


def _warm_up() -> None:
    """Pay for first calls once."""
    for _ in range(3):
        with bd.BuildPart() as knob:
            with bd.BuildSketch(bd.Plane.XZ):
                bd.Rectangle(3, 2)
            bd.extrude(amount=1)
            bd.fillet(knob.edges().filter_by(bd.Axis.Y), 0.2)
            with bd.Locations(knob.faces().sort_by(bd.Axis.Z)[-1]), bd.GridLocations(1, 1, 2, 1):
                bd.Hole(0.1)
        knob.part + bd.Box(1, 1, 5) - bd.Pos(X=1) * bd.Cylinder(0.1, 9)


def freeze() -> None:
    """Without huge pages, which would take a copy of all that it shares with the builder."""
    gc.collect()
    gc.freeze()
    allocator.start_new_heap()


_warm_up()
VERSIONS = runtime.VERSIONS
ROLES = {"program": _prepare}
