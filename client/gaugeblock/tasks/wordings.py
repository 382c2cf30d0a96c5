"""The prose of tier L3. The last two wordings are kept out of training."""

import zlib

from gaugeblock.tasks.sampler import Split
from gaugeblock.tasks.specs import PlateSpec
from gaugeblock.text import utf8

WORDINGS = (
    "Could you knock up a mounting plate in CadQuery? I need it {length} by {width} mm and {thickness} mm "
    "thick, with a {hole_diameter} mm hole right through near each of the four corners. Each hole's centre "
    "sits {edge_margin} mm in from both edges. Centre the plate on the origin and call it `result`.",
    "DRAWING NOTES\n"
    "PLATE {length} × {width} × {thickness} MM, THICKNESS ALONG Z, CENTRED ON THE ORIGIN.\n"
    "FOUR HOLES ⌀{hole_diameter} THRU, ONE PER CORNER, CENTRES {edge_margin} FROM BOTH ADJACENT EDGES.\n"
    "MODEL IN CadQuery AS `result`.",
    "Four through holes of {hole_diameter} mm diameter form a rectangle, {pitch_x} mm between centres along "
    "X and {pitch_y} mm along Y, centred on the origin. They lie symmetrically in a plate that measures "
    "{length} mm along X, {width} mm along Y and {thickness} mm along Z, half of it on each side of the XY "
    "plane. Write the CadQuery for it and leave the part in `result`.",
    "Supply specification. The item is a flat plate of {thickness} mm stock, cut to {length} mm in X and "
    "{width} mm in Y. It shall have four through holes of {hole_diameter} mm diameter, one at each corner, "
    "each centred {edge_margin} mm from the two nearest edges. The deliverable is a CadQuery model named "
    "`result`, with the centre of the plate at the origin.",
    "Hi,\n\nThe bracket needs a base after all. We have {thickness} mm sheet, so let's make it {width} mm "
    "wide (Y) and {length} mm long (X). The four bolts want {hole_diameter} mm holes all the way through, "
    "placed symmetrically, {pitch_x} mm apart along the length and {pitch_y} mm apart across the width. "
    "Would you send it as CadQuery, in `result`, with the middle of the plate on the origin?\n\nThanks!",
    "Inspection sheet. Overall size in X, Y and Z: {length} × {width} × {thickness} mm. Bores: four, "
    "through, radius {hole_radius} mm. Bore position: one per corner, axis {edge_margin} mm from either "
    "neighbouring side. Datum: the origin, at the centre of the part. Any further feature is a reject. "
    "Produce a CadQuery `result` that would pass.",
)
_TRAINED_ON = 4


def wording_number(spec: PlateSpec, split: Split) -> int:
    checksum = zlib.crc32(utf8(spec.id or ""))
    if split == "train":
        return checksum % _TRAINED_ON
    return _TRAINED_ON + checksum % (len(WORDINGS) - _TRAINED_ON)


def prose(spec: PlateSpec, split: Split) -> str:
    pitch_x, pitch_y = spec.pitches
    numbers = spec.model_dump(exclude={"id"})
    numbers |= {"pitch_x": pitch_x, "pitch_y": pitch_y, "hole_radius": spec.hole_diameter / 2}
    wording = WORDINGS[wording_number(spec, split)]
    return wording.format_map({name: spoken(value) for name, value in numbers.items()})


def spoken(millimetres: float) -> str:
    """A number as prose has it: 80, not 80.0."""
    return f"{millimetres:.12g}"
