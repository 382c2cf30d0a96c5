"""Which of the reference's surfaces are not met, and which of the answer's faces are not wanted."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from gaugeblock_workers.geometry.arrays import Floats, Mask, across, dots, lengths
from gaugeblock_workers.geometry.boundary import Samples
from gaugeblock_workers.part import sections
from gaugeblock_workers.part.matching import Matching, Measured
from gaugeblock_workers.part.target import Sampled

# More of a face than this must be off for the fault to be its own, and not that of a feature upon it.
_OWN_FAULT = 0.25
_FACING_DEGREES, _FACING_SHARE = 30.0, 0.8
_MOST_LEDGE_AREA = 0.05
_LEAST_ARC_DEGREES, _RADIUS_TOLERANCES = 60, 1.8
_LEAST_BEND, _CHIEF_SHARE = 0.02, 0.6
_PARALLEL = np.cos(np.radians(10))


class Spot(NamedTuple):
    """The point of a surface or face that is farthest from the other part."""

    point: Floats
    distance: float


class Faults(NamedTuple):
    wanted: dict[int, Spot]
    """By surface of the reference."""
    given: dict[int, Spot]
    """By face of the answer."""


def inspect(matching: Matching) -> Faults:
    """A small fault shows only if no larger one might be its cause."""
    wanted = _Side(matching, matching.target, matching.wanted, matching.answer)
    given = _Side(matching, matching.answer, matching.given, matching.target)
    unmet = wanted.shares_off > _OWN_FAULT
    unmet |= wanted.facing_away(~unmet)
    unmet |= _other_radius(matching, ~unmet)
    unmet |= _other_cone(matching, ~unmet)
    stray = matching.answer.shares(matching.strays.astype(float)) > 0.5
    if unmet.any() or stray.any():
        return Faults(wanted.spots(unmet), given.spots(stray))

    stray = (given.shares_off > 0) | given.facing_away(given.shares_off == 0)
    faults = Faults(wanted.spots(wanted.shares_off > 0), given.spots(stray))
    if any(faults):
        return faults
    return Faults(wanted.search(given.beyond_ledges()), given.search(wanted.beyond_ledges()))


def arc_of(matching: Matching, number: int) -> tuple[Floats, float] | None:
    """The centre and radius, in its section, of the answer's arc for a wanted one. None if it has none."""
    target, found, answer = matching.target, matching.wanted.facing, matching.answer.boundary
    surface, own = target.model.surfaces[number], target.of(number)
    if surface.turn < _LEAST_ARC_DEGREES:
        return None
    met = found.triangles[own][np.isfinite(found.distances[own])]
    # Corners lie on the true surface, and points between them only near it.
    corners, faces = answer.triangles[met].ravel(), np.repeat(answer.faces[met], 3)
    points, normals = sections.in_section(surface, answer.vertices[corners], answer.normals[corners])
    # The ends of a fillet that is too small lie on the faces that it blends, which may be round too.
    bent = [face for face in np.unique(faces) if np.ptp(normals[faces == face], axis=0).max() > _LEAST_BEND]
    chief = [face for face in bent if np.mean(faces == face) > _CHIEF_SHARE]
    for chosen in (np.isin(faces, bent), np.isin(faces, chief)):
        if chosen.sum() / 3 >= target.each / 3 and sections.turn(normals[chosen]) > 30:
            centre, radius, miss = sections.fitted_arc(points[chosen], normals[chosen])
            if miss < 0.2 * target.tolerance:
                return centre, radius
    return None


def _other_radius(matching: Matching, among: Mask) -> Mask:
    """A fillet's surface moves by less than half of what its radius does."""
    target, off = matching.target, np.zeros(len(among), bool)
    moved = target.shares(matching.wanted.distances) > 0.1 * target.tolerance
    for number in np.flatnonzero(among & moved).tolist():
        if arc := arc_of(matching, number):
            off[number] = (
                abs(arc[1] - target.model.surfaces[number].radius) > _RADIUS_TOLERANCES * target.tolerance
            )
    return off


def _other_cone(matching: Matching, among: Mask) -> Mask:
    """A countersink's surface moves by about a third of what its diameter does."""
    target, off = matching.target, np.zeros(len(among), bool)
    moved = target.shares(matching.wanted.distances) > 0.1 * target.tolerance
    for number in np.flatnonzero(among & moved).tolist():
        off[number] = abs(cone_error(matching, number)) > matching.limit
    return off


def cone_error(matching: Matching, number: int) -> float:
    """The lesser of the changes in radius and in depth that would explain the answer's cone, or else 0.

    Positive where the answer has too much material.
    """
    target, found, own = matching.target, matching.wanted.facing, matching.target.of(number)
    if target.model.surfaces[number].form != "cone":
        return 0.0
    axis = np.array(target.model.surfaces[number].axis)
    parallel = np.isfinite(found.distances[own]) & (matching.wanted.cosines[own] > _PARALLEL)
    # On part of a cone, a change of size cannot be told from a move sideways.
    whole = sections.turn(target.boundary.directions[target.owners == number] @ across(axis).T) > 270
    if not whole or parallel.sum() < target.each / 3:
        return 0.0
    points, normals, _ = target.samples.only(own).only(parallel)
    sideways, offsets = normals @ across(axis).T, dots(found.points[own][parallel] - points, normals)
    growth = np.linalg.lstsq(np.column_stack([np.ones(len(points)), sideways]), offsets, rcond=1e-3)[0][0]
    return float(growth / max(abs(normals[0] @ axis), lengths(sideways[0])))


class _Side:
    def __init__(self, matching: Matching, own: Sampled, measured: Measured, other: Sampled) -> None:
        self._matching, self._own, self._measured, self._other = matching, own, measured, other
        self.shares_off = own.shares((measured.distances > matching.limit).astype(float))
        square = measured.cosines > np.cos(np.radians(_FACING_DEGREES))
        self._facing = square & (measured.facing.distances <= matching.limit)

    def facing_away(self, among: Mask) -> Mask:
        """Faces that are near the other part, but lie across it or behind it.

        A ledge that is narrower than the tolerance is let be: a feature that is off by less leaves one.
        """
        own, matching = self._own, self._matching
        doubtful: Mask = (
            among & (self.shares_off == 0) & (own.shares(self._facing.astype(float)) < _FACING_SHARE)
        )
        if not doubtful.any():
            return doubtful
        ledges = doubtful & (self._widths <= matching.target.tolerance)
        if own.areas[ledges].sum() <= _MOST_LEDGE_AREA * own.areas.sum():
            doubtful &= ~ledges
        for owner in np.flatnonzero(doubtful).tolist():
            samples, within = own.samples.only(own.of(owner)), matching.limit + self._other.boundary.sag
            doubtful[owner] = (
                self._other.finder.share_facing(samples, within, _FACING_DEGREES) < _FACING_SHARE
            )
        return doubtful

    def beyond_ledges(self) -> Samples:
        """Points of the other part just off this one's ledges. A notch in a thin sheet shows only there."""
        ledges = self._own.samples.only(~self._facing)
        if not len(ledges.points):
            return ledges
        steps = np.array([1.2, 2.5])[:, None, None] * self._matching.target.tolerance
        found = self._other.finder.nearest((ledges.points + steps * ledges.normals).reshape(-1, 3))
        return Samples(found.points, found.normals, found.triangles)

    def search(self, more: Samples) -> dict[int, Spot]:
        """The worst of these and of all the mesh's own points, if it is off."""
        matching = self._matching
        samples = self._own.boundary.landmarks.joined(more)
        off = samples.only(self._other.finder.beyond(samples.points, matching.limit, matching.slack))
        if not len(off.points):
            return {}
        distances = matching.measure(off, self._other, matching.limit).distances
        worst = int(distances.argmax())
        spot = Spot(off.points[worst], float(distances[worst]))
        return {int(self._own.owners[off.triangles[worst]]): spot} if spot.distance > matching.limit else {}

    def spots(self, owners: Mask) -> dict[int, Spot]:
        own, distances = self._own, self._measured.distances
        worst = distances.reshape(-1, own.each).argmax(axis=1) + own.each * np.arange(len(owners))
        return {
            int(owner): Spot(own.samples.points[worst[owner]], float(distances[worst[owner]]))
            for owner in np.flatnonzero(owners)
        }

    @cached_property
    def _widths(self) -> Floats:
        return self._own.boundary.widths(self._own.owners)
