"""What a drawing shows of requirements: their regions, and where they failed."""

from collections.abc import Iterator, Mapping, Sequence

from gaugeblock.kinds.design.regions import Region
from gaugeblock.kinds.design.requirement import Reading, RegionRequirement, Requirement
from gaugeblock.results import Check
from gaugeblock_workers.design.facts import REGION_HEADER
from gaugeblock_workers.drawing.scene import Body, Box, Cylinder, Overlay, PackedMesh, Point, Polylines


def overlays(
    requirements: Sequence[Requirement],
    readings: Sequence[Reading],
    checks: Sequence[Check],
    regions: Mapping[str, bytes],
) -> Iterator[Overlay]:
    for requirement, reading, check in zip(requirements, readings, checks, strict=False):
        if isinstance(requirement, RegionRequirement):
            legend = f"{requirement.check}: {requirement.name}" if requirement.name else requirement.check
            yield Overlay(_body(requirement, regions), "region", legend)
        if not check.passed:
            legend = f"{check.name}: {check.measured}"
            marks = [
                Point(place, "" if number else check.name) for number, place in enumerate(reading.places)
            ]
            # A failure that is in no one place still gets its line in the legend.
            yield from (Overlay(mark, "failed", legend) for mark in marks or (Polylines([]),))


def _body(requirement: RegionRequirement, regions: Mapping[str, bytes]) -> Body:
    if not isinstance(region := requirement.region, Region):
        return PackedMesh(regions[str(region)][REGION_HEADER.size :])
    return Cylinder(**dict(region.cylinder)) if region.cylinder else Box(**dict(region.box or {}))
