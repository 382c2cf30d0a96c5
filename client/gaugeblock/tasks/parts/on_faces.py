"""What features on flat faces share."""

from abc import abstractmethod
from collections.abc import Sequence

from gaugeblock.tasks.dice import n
from gaugeblock.tasks.parts.placed import Box, Feature, Placed
from gaugeblock.tasks.parts.sites import Face, Span

OnFace = Placed[Face]
_FLOOR = 1.5


class FaceFeature(Feature[Face]):
    """It rises by its `height`, or sinks by its `depth`, or else goes through."""

    goes_on = Face

    def extent(self, placed: OnFace) -> Span:
        """Of one copy, lengthwise and crosswise."""
        return (placed["diameter"],) * 2

    def copies(self, placed: OnFace) -> Sequence[Span]:
        """From its centre, along the face's axes."""
        return [(0, 0)]

    @abstractmethod
    def outline(self, placed: OnFace) -> str:
        """Calls that draw it on a workplane at its centre."""

    def is_sound(self, placed: OnFace) -> bool:
        face, depth = placed.site, placed.sizes.get("depth")
        reaches = "height" in placed.sizes or (depth <= face.depth - _FLOOR if depth else bool(face.through))
        return reaches and all(face.holds([box[axis] for axis in face.axes]) for box in self.boxes(placed))

    def boxes(self, placed: OnFace) -> Sequence[Box]:
        face, extent = placed.site, turned(placed, self.extent(placed))
        far = face.level + face.sign * self._rise(placed)
        boxes = []
        for shifts in self.copies(placed):
            middles = (placed.at[axis] + shift for axis, shift in zip(face.axes, shifts, strict=True))
            spans = [
                (middle - size / 2, middle + size / 2) for middle, size in zip(middles, extent, strict=True)
            ]
            spans.insert(face.axis, (min(face.level, far), max(face.level, far)))
            boxes.append(spans)
        return boxes

    def code(self, placed: OnFace) -> str:
        rise = self._rise(placed)
        tool = extruded(placed, self.outline(placed), rise)
        return f"result = result.{'union' if rise > 0 else 'cut'}({tool})"

    def _rise(self, placed: OnFace) -> float:
        return placed.sizes.get("height") or -placed.sizes.get("depth", placed.site.depth)


def turned(placed: OnFace, pair: Span) -> Span:
    """From lengthwise and crosswise to the face's own axes."""
    return (pair[1], pair[0]) if placed.turn % 2 else pair


def centre(placed: OnFace) -> str:
    return f"({n(*(placed.at.get(axis, placed.site.level) for axis in range(3)))})"


def workplane(placed: OnFace) -> str:
    return f'cq.Workplane("{("YZ", "XZ", "XY")[placed.site.axis]}", origin={centre(placed)})'


def outwards(placed: OnFace) -> int:
    """Along the workplane's normal, which for XZ is -Y."""
    return placed.site.sign * (-1 if placed.site.axis == 1 else 1)


def extruded(placed: OnFace, outline: str, rise: float) -> str:
    return f"{workplane(placed)}{outline}.extrude({n(rise * outwards(placed))})"


def through(placed: OnFace) -> str:
    return f"through {placed.site.through}"
