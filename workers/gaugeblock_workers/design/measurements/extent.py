"""The bounding box."""

from gaugeblock_workers.design.facts import Reading, reading
from gaugeblock_workers.design.subject import Subject


def measure(subject: Subject) -> Reading:
    x, y, z = sides = subject.bounds[1] - subject.bounds[0]
    shortest, middle, longest = sorted(sides)
    low = dict(zip(("low_x", "low_y", "low_z"), subject.bounds[0], strict=True))
    return reading(x=x, y=y, z=z, longest=longest, middle=middle, shortest=shortest, **low)
