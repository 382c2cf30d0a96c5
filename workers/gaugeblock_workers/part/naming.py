"""What to call a feature. A name moves no reward, except that features with equal names share a weight."""

from collections import defaultdict

import numpy as np

from gaugeblock_workers.geometry.arrays import Floats
from gaugeblock_workers.part.model import Feature
from gaugeblock_workers.part.surfaces import Surfaces
from gaugeblock_workers.part.words import Words, counted, direction

_WIDEST_CHAMFER = 0.1  # of the diagonal


class Namer:
    def __init__(self, surfaces: Surfaces, tolerance: float) -> None:
        self._surfaces, self._all, self._words = surfaces, surfaces.all, Words(tolerance)
        self._neighbours = defaultdict[int, set[int]](set)
        for first, second in surfaces.meetings:
            self._neighbours[first.owner].add(second.owner)
            self._neighbours[second.owner].add(first.owner)

    def body(self, numbers: list[int], size: Floats) -> Feature:
        return Feature("body", self._words.size(size), "", numbers, is_body=True)

    def feature(self, numbers: list[int], hosts: int) -> Feature:
        """`hosts` is how many faces it stands on or opens in."""
        members = [self._all[number] for number in numbers]
        rounds = [n for n in numbers if self._all[n].form == "cylinder" and self._all[n].turn == 360]
        if rounds and all(member.form != "cylinder" or member.turn == 360 for member in members):
            return self._round(min(rounds, key=lambda number: self._all[number].radius), numbers, hosts)
        points = self._surfaces.corners(numbers)[0]
        place = f"at {self._words.point((points.min(axis=0) + points.max(axis=0)) / 2)}"
        size = self._words.size(np.ptp(points, axis=0))
        if self._is_cavity(numbers):
            return Feature("cavity", size, place, numbers)
        radii = {self._words.mm(member.radius) for member in members}
        if len(radii) == 1 and all(member.radius and member.turn < 170 for member in members):
            ball = all(member.form == "sphere" for member in members)
            return Feature("spherical face" if ball else "fillet", f"R{radii.pop()}", place, numbers)
        if all(map(self._is_chamfer, numbers)):
            return Feature("chamfer", size, place, numbers)
        if len(members) == 1 and members[0].form == "plane":
            return Feature(
                "flat face", f"{size} facing {direction(members[0].axis, signed=True)}", place, numbers
            )
        if len(members) == 1:
            return Feature(
                "conical face" if members[0].form == "cone" else "curved face", size, place, numbers
            )
        noun = self._noun(numbers, hosts)
        return Feature(
            noun, size + f" of {counted(len(numbers), 'face')}" * (len(numbers) > 9), place, numbers
        )

    def _is_cavity(self, numbers: list[int]) -> bool:
        sealed = all(self._neighbours[number] <= {*numbers} for number in numbers)
        return sealed and self._surfaces.is_concave(numbers)

    def _noun(self, numbers: list[int], hosts: int) -> str:
        members = [self._all[number] for number in numbers]
        if not self._surfaces.is_concave(numbers):
            return "pad" if hosts else "profile"
        if sum(member.form == "cylinder" and 170 < member.turn < 190 for member in members) == 2:
            return "slot"
        return {0: "step" if len(numbers) == 2 else "notch", 1: "pocket"}.get(hosts, "cut-out")

    def _round(self, wall: int, numbers: list[int], hosts: int) -> Feature:
        cylinder, mm = self._all[wall], self._words.mm
        axis = np.array(cylinder.axis)
        heights = (self._surfaces.corners([wall])[0] - cylinder.origin) @ axis
        middle = cylinder.origin + axis * (heights.min() + heights.max()) / 2
        place = f"at {self._words.on_axis(middle, cylinder.axis)} along {direction(cylinder.axis)}"
        diameter, length = f"⌀{mm(2 * cylinder.radius)}", mm(np.ptp(heights))
        if not self._surfaces.is_concave([wall]):
            noun, way = ("boss", "high") if hosts == 1 else ("outside diameter", "long")
            return Feature(noun, f"{diameter}, {length} {way}", place, numbers)
        others = [number for number in numbers if number != wall]
        closed = any(self._neighbours[number] <= {*numbers} for number in others)
        stepped = any(self._all[number].form == "plane" for number in others)
        opens = any(self._all[n].form == "cone" and not self._neighbours[n] <= {*numbers} for n in others)
        size = diameter + (f", {length} deep" if closed or stepped else " through") + ", countersunk" * opens
        return Feature("counterbore" if stepped and not closed else "hole", size, place, numbers)

    def _is_chamfer(self, number: int) -> bool:
        surface = self._all[number]
        slanted = surface.form == "cone" or (surface.form == "plane" and max(map(abs, surface.axis)) < 0.97)
        extent = np.sort(np.ptp(self._surfaces.corners([number])[0], axis=0))
        narrow = extent[0] < _WIDEST_CHAMFER * self._surfaces.size
        return bool(slanted and narrow and len(self._neighbours[number]) > 1)
