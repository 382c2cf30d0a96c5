"""The counts of bodies and through holes."""

from gaugeblock_workers.design.facts import Reading, reading
from gaugeblock_workers.design.subject import Subject
from gaugeblock_workers.shape import topology


def measure(subject: Subject) -> Reading:
    bodies, _, through_holes = topology.counts(subject.volume)
    return reading(bodies=bodies, through_holes=through_holes)
