"""The count of faces of one form."""

from gaugeblock_workers.design.facts import Reading, reading
from gaugeblock_workers.design.subject import Subject


def measure(subject: Subject, form: str, radius: tuple[float, float] | None) -> Reading:
    least, most = radius or (0, float("inf"))
    found = [
        surface
        for surface in subject.surfaces
        if surface.form.name == {"other": "freeform"}.get(form, form) and least <= surface.form.radius <= most
    ]
    return reading(
        (subject.boundary.corners[each.triangles[0]].mean(axis=0) for each in found), faces=len(found)
    )
