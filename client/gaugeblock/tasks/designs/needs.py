"""Requirements as a generated task holds them, and the words that state them in full."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from gaugeblock.tasks.dice import n

Need: TypeAlias = dict[str, Any]
Vector: TypeAlias = Sequence[float]
X, Y, Z = (1, 0, 0), (0, 1, 0), (0, 0, 1)


def box(low: Vector, high: Vector) -> dict[str, Any]:
    return {"box": {"low": list(low), "high": list(high)}}


def rod(start: Vector, end: Vector, diameter: float) -> dict[str, Any]:
    return {"cylinder": {"start": list(start), "end": list(end), "diameter": diameter}}


def inside(region: dict[str, Any]) -> Need:
    return {"check": "inside", "name": "envelope", "region": region, "gate": True}


def keep_out(name: str, region: dict[str, Any]) -> Need:
    """A gate, since a speck meets it."""
    return {"check": "keep_out", "name": name, "region": region, "gate": True}


def filled(name: str, region: dict[str, Any]) -> Need:
    return {"check": "filled", "name": name, "region": region}


def holes(name: str, diameter: float, axis: Vector, at: Sequence[Vector], **more: Any) -> Need:
    places = {"count": len(at), "axis": list(axis), "at": [list(each) for each in at]}
    return {
        "check": "holes",
        "name": name,
        "diameter": diameter,
        **places,
        "through": True,
        "weight": 2,
        **more,
    }


def stated(need: Need) -> str:
    return _WORDS[need["check"]](need) + " This one is essential." * bool(need.get("gate"))


def _point(point: Vector) -> str:
    return f"({n(*point)})"


def _way(vector: Vector) -> str:
    return next(f"{'+-'[part < 0]}{axis}" for axis, part in zip("XYZ", vector, strict=True) if part)


def _region(need: Need) -> str:
    if "box" in need["region"]:
        return "the box from {} to {}".format(*map(_point, need["region"]["box"].values()))
    start, end, diameter = need["region"]["cylinder"].values()
    return f"the cylinder of diameter {n(diameter)} whose axis runs from {_point(start)} to {_point(end)}"


def _holes(need: Need) -> str:
    sort, several = "through" if need["through"] else "blind", need["count"] > 1
    depth = f" and at least {n(need['depth']['min'])} long" if "depth" in need else ""
    points = list(dict.fromkeys(map(_point, need["at"])))
    lines = f"on the line{'s' * (len(points) > 1)} through {', '.join(points)}"
    lines += ", two to a line, one in each wall that it crosses" * (len(points) < need["count"])
    return (
        f"It has exactly {need['count']} round {sort} hole{'s' * several} of diameter "
        f"{n(need['diameter'])}{depth}, parallel to {_way(need['axis'])[1]}, {lines}."
    )


def _symmetric(need: Need) -> str:
    across = next(axis for axis in "XYZ" if axis not in need["plane"])
    return (
        f"It is its own mirror image across the plane that is square to {across} and halves its bounding box."
    )


_WORDS: dict[str, Callable[[Need], str]] = {
    "inside": lambda need: f"All of it lies within {_region(need)}.",
    "keep_out": lambda need: f"No material enters {_region(need)}.",
    "filled": lambda need: f"Material completely fills {_region(need)}.",
    "holes": _holes,
    "mass": lambda need: (
        f"It weighs at most {n(need['value']['max'])} g, at a density of {n(need['density'])} g/cm³."
    ),
    "wall": lambda need: (
        f"No wall, rib or web, such as that beside a hole, is thinner than {n(need['min'])}."
    ),
    "symmetric": _symmetric,
    "overhang": lambda need: (
        f"It prints without support when {_way(need['direction'])} is up: apart from what lies on the bed, "
        f"no surface overhangs by more than {n(need['max'])} degrees from upright, the roofs of holes "
        "included."
    ),
    "through_holes": lambda need: f"Counting openings of any shape, exactly {need['value']} pass through it.",
}
