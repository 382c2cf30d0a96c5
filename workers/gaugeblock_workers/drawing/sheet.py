"""From a projected part and what lies over it to the SVG. Runs in an inspector that reads no BREP."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from gaugeblock_workers.drawing import lettering, svg
from gaugeblock_workers.drawing.bodies import boundary_of
from gaugeblock_workers.drawing.differences import differences
from gaugeblock_workers.drawing.layout import WIDTH, layout_for
from gaugeblock_workers.drawing.marks import Mark
from gaugeblock_workers.drawing.pictures import Detail, Picture
from gaugeblock_workers.drawing.portrait import portrait
from gaugeblock_workers.drawing.scene import PackedMesh, PackedModel, Pose
from gaugeblock_workers.drawing.transfer import unpacked
from gaugeblock_workers.drawing.views import Projected
from gaugeblock_workers.geometry.boundary import Boundary

_DETAILS = (Detail(0.12), Detail(0.5, shading=False), Detail(1.2, False, False))


def transform(data: bytes, *, description: str, most_bytes: int) -> bytes:
    """In as much detail as fits."""
    projected, overlays, wanted, pose = unpacked(data, description)
    part, marks = Projected.from_bytes(projected), list(map(Mark.of, overlays))
    notes, wanted_size, tolerance = ["Sizes are in mm.", *_notes_on(pose or Pose())], None, 0.0
    if wanted:
        reference, tolerance = boundary_of(wanted.body), wanted.tolerance
        marks += (faults := list(_faults(reference, part.boundary, tolerance)))
        notes.append(
            f"Missing and stray surfaces are over {tolerance:.3g} mm off."
            if faults
            else f"Nothing is missing or stray by over {tolerance:.3g} mm."
        )
        wanted_size = np.ptp(reference.vertices, axis=0)
    marks.sort(key=lambda mark: list(svg.STYLES).index(mark.role))

    layout = layout_for(np.concatenate([part.boundary.vertices, *(mark.extent for mark in marks)]))
    pictures = [
        Picture(frame, part.boundary, lines, marks)
        for frame, lines in zip(layout.frames, part.lines, strict=True)
    ]
    words = [
        *lettering.headings(layout),
        *lettering.dimensions(layout, part.bounds, wanted_size, tolerance),
        *lettering.labels(layout.isometric, marks),
    ]
    for detail in _DETAILS:
        omitted = ["Hidden edges are left out, to save space."] * (not detail.hidden_lines)
        legend, height = lettering.legend(layout.bottom, marks, notes + omitted)
        parts = [*(picture.markup(detail) for picture in pictures), *words, legend]
        if len(document := _document(parts, height)) <= most_bytes:
            break
    if wanted and isinstance(wanted.body, PackedMesh | PackedModel) and detail is _DETAILS[0]:
        fuller = _document([*parts, portrait(reference)], height)
        return fuller if len(fuller) <= most_bytes else document
    return document


def _faults(wanted: Boundary, given: Boundary, tolerance: float) -> Iterator[Mark]:
    missing, stray = differences(wanted, given, tolerance)
    if len(missing.parents):
        yield Mark.on(wanted, missing, "missing", "Missing: wanted, but not built")
    if len(stray.parents):
        yield Mark.on(given, stray, "stray", "Stray: built, but not wanted")


def _notes_on(pose: Pose) -> Iterator[str]:
    if not math.isclose(pose.scale, 1, rel_tol=1e-4):
        yield f"The part was aligned, and scaled by {pose.scale:.4g}."
    elif not (np.allclose(pose.rotation, np.eye(3)) and np.allclose(pose.shift, 0)):
        yield "The part was aligned."


def _document(parts: Sequence[str], height: float) -> bytes:
    document = svg.element(
        "svg",
        "\n<title>The part from the top, the front and the right, and in isometric view</title>\n",
        svg.hatch() * any("url(#" in part for part in parts),
        svg.element("rect", width="100%", height="100%", fill=svg.PAPER),
        *parts,
        xmlns="http://www.w3.org/2000/svg",
        class_="gaugeblock-drawing",
        role="img",
        viewBox=f"0 0 {WIDTH} {height:.0f}",
        font_family="Helvetica, Arial, sans-serif",
        font_size=15,
        fill="none",
        fill_rule="evenodd",
        stroke_linecap="round",
        stroke_linejoin="round",
    )
    return f"{document}\n".encode("ascii", "xmlcharrefreplace")
