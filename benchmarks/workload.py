"""Answers like those that models give: many ways to build a plate, and the usual mistakes."""

import gzip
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


PARTS = [
    ".box({a}, {b}, {t}).union(cq.Workplane().box({t}, {b}, {b}).translate(({a} / 3, 0, {b} / 2)))",
    ".circle({a} / 2).circle({t}).extrude({t}).faces('>Z').polarArray({a} / 3, 0, 360, 5).hole(3)",
    ".box({a}, {b}, {b}).edges('|Z').fillet({t}).faces('>Z').shell(-2)",
    ".polyline([(0, 0), ({b}, 0), ({b}, {t}), ({t}, {t}), ({t}, {a}), (0, {a})]).close().revolve()",
    ".polygon(6, {b}).extrude({t}).faces('>Z').hole({t})",
    ".slot2D({a}, {b} / 2).extrude({t}).faces('>Z').rarray({a} / 2, 1, 2, 1).cboreHole(3, 6, 1)",
]


def generated_pairs(count, seed=0):
    """Programs with sizes that are a little off, each with the program of its reference."""
    rng = random.Random(seed)
    for number in range(count):
        wanted = {"a": rng.randint(40, 80), "b": rng.randint(20, 35), "t": rng.randint(4, 8)}
        guessed = {name: size + rng.choice([0, 0, 1, -1]) for name, size in wanted.items()}
        program = "result = cq.Workplane()" + PARTS[number % len(PARTS)]
        yield program.format(**guessed), program.format(**wanted)


def recorded_pairs(path):
    """Programs, each with the STEP text of its reference. A row that says it has no `iou` is left out."""
    with (gzip.open if path.endswith(".gz") else open)(path, "rt", encoding="utf-8-sig") as lines:
        rows = [json.loads(line) for line in lines if line.strip()]
    return [(row["code"], row["step"]) for row in rows if row.get("iou", True)]


def shape_submissions(pairs, rollouts, kind="shape"):
    """Each program and each group's reference is made unique, so that nothing is reused between turns."""
    for code, step in pairs:
        reference = {"step": step.replace("DATA;", f"DATA;\n/* {uuid.uuid4()} */", 1)}
        for _ in range(rollouts):
            yield {"kind": kind, "completion": f"{code}\n# {uuid.uuid4()}", "reference": reference}


def grille(columns, rows, cell):
    """A plate with a cell, such as ".circle(2)", cut through it at each place of a grid."""
    outline = f"cq.Workplane().rect({5 * columns + 5}, {5 * rows + 5})"
    return f"result = {outline}.rarray(5, 5, {columns}, {rows}){cell}.extrude(3)"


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


def design_requirements(reading):
    """Ten that suit a part with this bounding box. Its wall passes, which takes the longest to show."""
    low = [reading[f"low_{axis}"] for axis in "xyz"]
    high = [start + reading[axis] for start, axis in zip(low, "xyz", strict=True)]
    x, y, _ = ((a + b) / 2 for a, b in zip(low, high, strict=True))
    size, within = reading["longest"], {"tolerance": reading["longest"] / 800}
    shaft = {"start": [x, y, low[2] - size], "end": [x, y, high[2] + size], "diameter": size / 8}
    return [
        {"check": "size", **{axis: reading[axis] for axis in "xyz"}, **within},
        {"check": "mass", "density": 2.7, "value": {"max": size**3}},
        {"check": "center_of_mass", "x": x, "y": y, **within},
        {"check": "through_holes", "value": 1},
        {"check": "holes", "diameter": {"max": size / 2}, "count": 2, "through": True, **within},
        {"check": "inside", "region": {"box": {"low": low, "high": high}}, **within},
        {"check": "keep_out", "region": {"cylinder": shaft}, **within},
        {"check": "wall", "min": 0.9 * reading["thinnest"]},
        {"check": "symmetric", "plane": "XZ", **within},
        {"check": "overhang", "max": 45},
    ]
