"""What the inspector reports of a part."""

import struct
from collections.abc import Iterable
from typing import Any, TypeAlias

Reading: TypeAlias = dict[str, Any]
"""The fields of the client's `Reading`."""

REGION_HEADER = struct.Struct("<dd")
"""Before a region's mesh: its sag, and its inradius."""
CROSSED: Reading = {"problem": "the surface passes through itself"}
_MOST_PLACES = 16


def reading(places: Iterable[Iterable[float]] = (), note: str = "", **values: float) -> Reading:
    """To nine digits, which hides the last bits that differ between processors."""
    spots = [
        [_rounded(each) for each in place] for place, _ in zip(places, range(_MOST_PLACES), strict=False)
    ]
    return {
        "values": {name: _rounded(value) for name, value in values.items()},
        "places": spots,
        "note": note,
    }


def _rounded(value: float) -> float:
    return float(f"{value:.9g}") + 0.0
