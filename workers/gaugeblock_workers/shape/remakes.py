"""The same shape described in other ways, for when the mesher skips a face as it stands."""

import contextlib
from collections.abc import Iterator

import cadquery as cq
from OCP import Standard
from OCP.BRepTools import BRepTools
from OCP.StdFail import StdFail_NotDone

# The bindings give the kernel's errors no common base. Running out of memory is not among these.
GEOMETRY_ERRORS = (
    Standard.Standard_ConstructionError,
    Standard.Standard_DomainError,
    Standard.Standard_Failure,
    Standard.Standard_NoSuchObject,
    Standard.Standard_NullObject,
    Standard.Standard_OutOfRange,
    Standard.Standard_RangeError,
    StdFail_NotDone,
)


def remakes(shape: cq.Shape) -> Iterator[cq.Shape]:
    """The one that changes least comes first."""
    with contextlib.suppress(*GEOMETRY_ERRORS):
        # A tool that only grazes a face leaves an edge on it, which bounds nothing.
        BRepTools.RemoveInternals_s(copy := shape.copy().wrapped, True)
        yield (unscratched := cq.Shape.cast(copy))
        # This draws each face's outline anew, where a rounding error in a seam can read as a crossing.
        yield unscratched.copy().toNURBS()
