"""Turning a design, so that one family lies along different axes."""

from typing import Any, NamedTuple

from gaugeblock.tasks.designs.needs import Need, Vector


class Pose(NamedTuple):
    code: str
    sources: tuple[int, int, int]
    """For each new axis, the old one that it takes, counted from 1. Below 0, it takes it backwards."""

    def point(self, point: Vector) -> list[float]:
        return [(point[source - 1] if source > 0 else -point[-source - 1]) + 0 for source in self.sources]

    def need(self, need: Need) -> Need:
        return {name: self._field(name, value) for name, value in need.items()}

    def _field(self, name: str, value: Any) -> Any:
        if name == "box":
            spans = list(zip(*map(self.point, value.values()), strict=True))
            return {"low": list(map(min, spans)), "high": list(map(max, spans))}
        if name == "plane":
            return "".join(
                axis
                for axis, source in zip("XYZ", self.sources, strict=True)
                if "XYZ"[abs(source) - 1] in value
            )
        if name == "at":
            return list(map(self.point, value))
        if name in ("start", "end", "axis", "direction"):
            return self.point(value)
        return self.need(value) if isinstance(value, dict) else value


def _turn(axis: str, degrees: int) -> str:
    return f"result = result.rotate((0, 0, 0), ({axis}), {degrees})\n"


POSES = (
    Pose("", (1, 2, 3)),
    Pose(_turn("0, 0, 1", 90), (-2, 1, 3)),
    Pose(_turn("0, 0, 1", 180), (-1, -2, 3)),
    Pose(_turn("1, 0, 0", 90), (1, -3, 2)),
    Pose(_turn("0, 1, 0", 90), (3, 2, -1)),
)
