"""Saying what is wrong with each feature, by measuring the answer where the feature should be."""

import numpy as np

from gaugeblock_workers.geometry.arrays import Floats, Indices, across, dots
from gaugeblock_workers.part.facts import Entry
from gaugeblock_workers.part.inspection import Faults, Spot, arc_of, cone_error
from gaugeblock_workers.part.matching import Matching
from gaugeblock_workers.part.model import Feature
from gaugeblock_workers.part.words import Words, counted, direction

_ROUGHLY_FACING = np.cos(np.radians(30))
_FEWEST_FOUND = 0.4


class Diagnosis:
    def __init__(self, matching: Matching, faults: Faults) -> None:
        self._matching, self._faults, self._target = matching, faults, matching.target
        self._words = Words(self._target.tolerance)
        wanted, answer = matching.wanted, matching.answer
        # A face that is right where it stands is some other feature's, however near and alike.
        right = answer.shares((matching.given.distances <= matching.limit).astype(float)) == 1
        taken = right[answer.owners[wanted.facing.triangles]] & (wanted.facing.distances > matching.limit)
        self._found = np.isfinite(wanted.facing.distances) & (wanted.cosines > _ROUGHLY_FACING) & ~taken

    def entries(self) -> list[Entry]:
        features = self._target.model.features
        return [self._entry([features[number] for number in group]) for group in self._target.groups]

    def stray(self) -> str:
        if not (spots := self._faults.given):
            return ""
        worst = max(spots.values(), key=lambda spot: spot.distance)
        where, faces = self._words.point(worst.point), counted(len(spots), "face")
        if worst.distance <= self._matching.limit:
            return f"{faces} that the reference lacks, one at {where}"
        return f"{faces}, up to {self._words.mm(worst.distance)} mm from the reference at {where}"

    def _entry(self, equal: list[Feature]) -> Entry:
        wrong = [feature for feature in equal if not self._faults.wanted.keys().isdisjoint(feature.surfaces)]
        first, flaw = equal[0], self._flaw(wrong[0]) if wrong else ""
        if len(equal) == 1:
            return Entry(
                f"{first.noun} {first.size} {first.place}".strip(), 1, 1 - len(wrong), flaw, first.noun
            )
        flaw = f"the one {wrong[0].place} {flaw}" if wrong else ""
        return Entry(
            f"{counted(len(equal), first.noun)} {first.size}",
            len(equal),
            len(equal) - len(wrong),
            flaw,
            first.noun,
        )

    def _flaw(self, feature: Feature) -> str:
        spots = {number: spot for number in feature.surfaces if (spot := self._faults.wanted.get(number))}
        samples = self._samples(feature.surfaces)
        if not feature.is_body and not self._is_there(feature.surfaces, len(spots)):
            return "is missing"
        worst = max(spots, key=lambda number: spots[number].distance)
        if len(feature.surfaces) > 2 and not feature.is_body and (shift := self._shift(samples)) is not None:
            return f"is moved by {self._words.point(shift)}"
        more = f", and {counted(len(spots) - 1, 'more face')} off" * (len(spots) > 1)
        if abs(error := cone_error(self._matching, worst)) > self._matching.limit:
            return f"has {self._words.mm(abs(error))} mm too {_amount(error)} material on its cone{more}"
        if not feature.is_body and len(spots) == len(feature.surfaces) and self._lacks(worst, spots[worst]):
            return "is missing"
        return (self._arc_flaw(worst, feature) or self._face_flaw(worst, spots[worst])) + more

    def _is_there(self, surfaces: list[int], wrong: int) -> bool:
        """The ends of a fillet that was left out are found too, on the faces that it would blend."""
        if len(surfaces) == 1 and self._target.model.surfaces[surfaces[0]].turn:
            own = self._target.of(surfaces[0])
            bulges = self._matching.answer.boundary.bulges[self._matching.wanted.facing.triangles[own]]
            if np.mean(self._found[own]) < 0.9 and not bulges[self._found[own]].any():
                return False
        return wrong < len(surfaces) or bool(self._found[self._samples(surfaces)].mean() >= _FEWEST_FOUND)

    def _lacks(self, number: int, spot: Spot) -> bool:
        return spot.distance <= self._matching.limit or not self._found[self._target.of(number)].any()

    def _arc_flaw(self, number: int, feature: Feature) -> str | None:
        if not (arc := arc_of(self._matching, number)):
            return None
        surface, (centre, radius), mm = self._target.model.surfaces[number], arc, self._words.mm
        round_one, noticed = surface.turn == 360 and surface.form == "cylinder", self._target.tolerance / 4
        said = []
        if abs(radius - surface.radius) > noticed:
            said.append(f"⌀{mm(2 * radius)}" if round_one else f"R{mm(radius)}")
        if round_one and np.linalg.norm(centre) > noticed:
            middle = self._target.samples.points[self._target.of(number)].mean(axis=0)
            axis = np.array(surface.axis)
            on_axis = surface.origin + axis * ((middle - surface.origin) @ axis) + centre @ across(axis)
            said.append(f"at {self._words.on_axis(on_axis, surface.axis)}")
        if not said:
            return None
        if round_one or feature.noun == "fillet":
            return f"is {' '.join(said)}"
        return f"has {said[0]} for R{mm(surface.radius)}"

    def _face_flaw(self, number: int, spot: Spot) -> str:
        surface, own, mm = self._target.model.surfaces[number], self._target.of(number), self._words.mm
        offsets = self._offsets(np.arange(own.start, own.stop)[self._found[own]])
        where = self._words.point(spot.point)
        if len(offsets) > self._target.each / 2 and abs(typical := np.median(offsets)) > self._matching.limit:
            if surface.form == "plane" and len(way := direction(surface.axis)) == 1:
                at, sign = spot.point["XYZ".index(way)], np.sign(sum(surface.axis))
                return f"has its face at {way} = {mm(at + sign * typical)} for {way} = {mm(at)}"
            return f"has {mm(abs(typical))} mm too {_amount(typical)} material at {where}"
        if self._lacks(number, spot):
            return f"lacks its face at {where}"
        return f"is {mm(spot.distance)} mm off at {where}"

    def _shift(self, samples: Indices) -> Floats | None:
        """The one move that would explain nearly all of these samples' errors."""
        found = samples[self._found[samples]]
        if len(found) < 0.7 * len(samples):
            return None
        normals, offsets = self._matching.wanted.facing.normals[found], self._offsets(found)
        shift: Floats = np.linalg.lstsq(normals, offsets, rcond=0.05)[0]
        explained = np.mean(np.abs(normals @ shift - offsets) < self._target.tolerance / 4) > 0.9
        both_ways = min(-(normals @ shift).min(), (normals @ shift).max()) > self._matching.limit / 2
        return shift if explained and both_ways and np.linalg.norm(shift) > self._matching.limit else None

    def _offsets(self, samples: Indices) -> Floats:
        """Positive where the answer has material that the reference lacks."""
        found = self._matching.wanted.facing
        return dots(found.points[samples] - self._target.samples.points[samples], found.normals[samples])

    def _samples(self, surfaces: list[int]) -> Indices:
        each = self._target.each
        samples: Indices = (np.array(surfaces)[:, None] * each + np.arange(each)).ravel()
        return samples


def _amount(excess: float) -> str:
    return "much" if excess > 0 else "little"
