"""How far a part is from its own mirror image."""

from gaugeblock_workers.design.facts import Reading, reading
from gaugeblock_workers.design.subject import Subject


def measure(subject: Subject, axis: int) -> Reading:
    points = subject.boundary.landmarks.points
    mirrored = points.copy()
    mirrored[:, axis] = subject.bounds[:, axis].sum() - points[:, axis]
    distances = subject.finder.nearest(mirrored, subject.blur).distances
    precision = max(2 * subject.blur, subject.boundary.sag / 4)
    return reading([points[distances.argmax()]], distance=distances.max(), precision=precision)
