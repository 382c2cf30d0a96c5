"""Hashing shapes in the order that they are met.

CadQuery keeps edges in sets by their addresses. Their order reaches the part, and so the numbers.
"""

import cadquery as cq
from OCP.TopoDS import TopoDS_Shape

# Each is kept alive, or its address could be used again.
_seen: dict[int, tuple[int, TopoDS_Shape]] = {}


def hash_shapes_in_order() -> None:
    cq.Shape.__hash__ = lambda shape: order_of(shape.wrapped)


def order_of(shape: TopoDS_Shape) -> int:
    return _seen.setdefault(hash(shape), (len(_seen), shape))[0]


def forget() -> None:
    """Only once no shape is left in a set."""
    _seen.clear()
