"""The thinnest wall."""

from gaugeblock_workers.design.facts import Reading, reading
from gaugeblock_workers.design.subject import Subject
from gaugeblock_workers.design.walls import creases, sheets
from gaugeblock_workers.design.walls.chords import Gauge
from gaugeblock_workers.design.walls.pinches import pinches


def measure(subject: Subject, least: float) -> Reading:
    """Walls that are near `least` or below it are sought out. Thicker ones are only noticed."""
    if subject.whole and len(places := pinches(subject.edges)):
        return reading(places[:1], thinnest=0)
    gauge = Gauge(subject.finder, subject.size, min(least, subject.size))
    sheets.search(gauge, subject.edges)
    if gauge.thinnest >= least:
        creases.search(gauge, subject.edges)
    # No wall is thicker than the part, even one with no two faces opposite each other.
    if (breadth := (subject.bounds[1] - subject.bounds[0]).min()) < gauge.thinnest:
        return reading([subject.volume.centre], thinnest=breadth)
    return reading([gauge.place], thinnest=gauge.thinnest)
