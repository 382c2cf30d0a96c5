"""Sorting a reference's surfaces into features, each of which an engineer would name as one thing."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from gaugeblock_workers.geometry.arrays import Floats
from gaugeblock_workers.part.model import Feature, Surface
from gaugeblock_workers.part.naming import Namer
from gaugeblock_workers.part.surfaces import Side, Surfaces
from gaugeblock_workers.shape.topology import linked


def find_features(surfaces: Surfaces, tolerance: float) -> list[Feature]:
    """Surfaces that meet are one feature, unless one stands on the other or is a side of the body."""
    links = [(a.owner, b.owner) for a, b in surfaces.meetings if _belong_together(a, b, surfaces.all)]
    hosts = defaultdict(set)
    for pair in surfaces.meetings:
        for host, guest in (pair, pair[::-1]):
            if host.inner:
                hosts[guest.owner].add(host.owner)

    base = [n for group in _grouped(links, surfaces) if not any(hosts[n] for n in group) for n in group]
    points = surfaces.corners(base)[0] if base else surfaces.boundary.vertices
    box = points.min(axis=0), points.max(axis=0)
    body = {number for number in base if _on_box(surfaces.all[number], box, tolerance / 100)}

    namer = Namer(surfaces, tolerance)
    others = (
        group
        for group in _grouped((link for link in links if not body & {*link}), surfaces)
        if group[0] not in body
    )
    features = [namer.feature(group, len(set().union(*(hosts[n] for n in group)))) for group in others]
    features.sort(
        key=lambda feature: (-sum(map(surfaces.area, feature.surfaces)) // tolerance**2, feature.place)
    )
    return [namer.body(sorted(body), box[1] - box[0]), *features] if body else features


def _grouped(links: Iterable[tuple[int, int]], surfaces: Surfaces) -> list[list[int]]:
    members = defaultdict(list)
    for number, group in enumerate(linked(links, len(surfaces.all))):
        members[group].append(number)
    return list(members.values())


def _belong_together(first: Side, second: Side, surfaces: list[Surface]) -> bool:
    if first.inner or second.inner:
        return False
    # A round feature takes its floor, tip or countersink, and not whatever else it breaks into.
    pair = surfaces[first.owner], surfaces[second.owner]
    return all(_is_coaxial(other, one) for one, other in (pair, pair[::-1]) if _is_round(one))


def _is_round(surface: Surface) -> bool:
    return surface.form == "cylinder" and surface.turn == 360


def _is_coaxial(other: Surface, cylinder: Surface) -> bool:
    off_axis = np.linalg.norm(np.cross(np.subtract(other.origin, cylinder.origin), cylinder.axis))
    parallel = other.form == "sphere" or abs(np.dot(other.axis, cylinder.axis)) > 0.9999
    centred = other.form == "plane" or off_axis < 1e-3 * cylinder.radius
    return bool(other.form != "freeform" and parallel and centred)


def _on_box(surface: Surface, box: tuple[Floats, Floats], within: float) -> bool:
    along = int(np.abs(surface.axis).argmax())
    if surface.form != "plane" or abs(surface.axis[along]) < 1 - 1e-7:
        return False
    return bool(abs(surface.origin[along] - box[surface.axis[along] > 0][along]) <= within)
