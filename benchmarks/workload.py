"""Answers like those that models give: many ways to build a plate, and the usual mistakes."""

import json
import random
import uuid
from pathlib import Path

from gaugeblock.replies import extract_code, reply_text
from gaugeblock.submissions import resolve_spec
from gaugeblock.tasks.sampler import specs

PLATE = 'cq.Workplane("XY").box({l}, {w}, {t})'
TOP = PLATE + '.faces(">Z").workplane()'
STYLES = [
    "result = " + TOP + ".rect({px}, {py}, forConstruction=True).vertices().hole({d})",
    "result = " + TOP + ".rarray({px}, {py}, 2, 2).hole({d})",
    "result = " + TOP + ".pushPoints({points}).hole({d}, {t})",
    "result = " + TOP + ".pushPoints({points}).circle({d} / 2).cutThruAll()",
    "result = " + PLATE + "\nfor x, y in {points}:\n"
    '    result = result.faces(">Z").workplane().moveTo(x, y).hole({d})',
    "result = " + PLATE + "\nfor x, y in {points}:\n"
    "    result = result.cut(cq.Workplane().center(x, y).circle({d} / 2).extrude({t}, both=True))",
    'result = cq.Workplane().rect({l}, {w}).extrude({t}).faces(">Z").workplane()'
    ".pushPoints({points}).hole({d})",
    "result = " + TOP + ".rect({px}, {py}, forConstruction=True).hole({d})",
    "result = " + TOP + ".hole({d}).hole({d}).hole({d}).hole({d})",
    "result = " + PLATE + '.edges("|Z").fillet(1).faces(">Z").workplane().pushPoints({points}).hole({d})',
    "result = " + TOP + ".holes({points}, {d})",
    "result = cq.Workplane().pushPoints({points}).hole({d})",
]


def generated(count, seed=0):
    rng = random.Random(seed)
    for number in range(count):
        spec = rng.choice(specs("train"))
        px, py = (pitch * rng.choice([1, 1, 1, 1, 0.5]) for pitch in spec.pitches)
        points = [(x * px / 2, y * py / 2) for x in (-1, 1) for y in (-1, 1)]
        numbers = dict(zip("lwtd", spec.dimensions, strict=False), px=px, py=py, points=points)
        yield "import cadquery as cq\n" + STYLES[number % len(STYLES)].format(**numbers), spec


def recorded(path):
    for line in Path(path).read_text("utf-8-sig").split("\n"):
        if line.strip() and "completion" in (row := json.loads(line)):
            yield (
                extract_code(reply_text(row["completion"])).code,
                resolve_spec(row.get("spec") or row["spec_id"]),
            )


def submissions(answers, **fields):
    """Each program is made unique, so that none joins another or is found in a cache."""
    return [
        {"kind": "cad", "completion": f"{code}\n# {uuid.uuid4()}", "spec": spec.model_dump(), **fields}
        for code, spec in answers
    ]


def roundtrips(count):
    for _ in range(count):
        original = f"Please send the signed drawings for order {uuid.uuid4()} before the end of the week."
        yield {"kind": "roundtrip", "original": original, "code": original[:40], "text": original}
