"""From the bytes of an STL file to its triangles."""

import io
import re
from typing import Any

import numpy as np
from trimesh.exchange.stl import HeaderError, load_stl_ascii, load_stl_binary
from trimesh.util import decode_text

from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.shape.meshes import MAX_STL_TRIANGLES, Mesh, Points, check_size

_NAMED_KEYWORD = re.compile(r"(solid).*", re.IGNORECASE)


def read_stl(data: bytes) -> Mesh:
    """Binary or text. The triangles are as the file has them, and may enclose nothing."""
    try:
        corners = _corners(load_stl_binary(io.BytesIO(data)))
    except HeaderError:
        corners = _corners_in_text(decode_text(data))
    if not len(corners):
        raise NotBuilt(
            "no_solid", "the data is not STL, is cut short, has stray bytes at its end, or is empty"
        )
    check_size(len(corners) // 3, MAX_STL_TRIANGLES)
    return Mesh(corners, np.arange(len(corners), dtype=np.uint32).reshape(-1, 3))


def _corners_in_text(text: str) -> Points:
    # trimesh would take a "solid" or "endsolid" in a name for the keyword.
    nameless = _NAMED_KEYWORD.sub(r"\1", io.StringIO(text, newline=None).read())
    try:
        corners = _corners(load_stl_ascii(io.StringIO(nameless)))
    except ValueError as error:
        raise NotBuilt("no_solid", f"the STL cannot be read: {error}") from None
    # It passes over a solid that has no end.
    if len(corners) and len(corners) < nameless.lower().count("vertex"):
        raise NotBuilt("no_solid", "the STL is cut short: its last solid has no endsolid")
    return corners


def _corners(loaded: dict[str, Any]) -> Points:
    """A text STL may hold several solids."""
    pieces = [piece["vertices"] for piece in loaded.get("geometry", {"": loaded}).values()]
    return np.concatenate([np.empty((0, 3)), *pieces])
