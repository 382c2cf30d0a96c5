"""What a model is told about a plate, tier by tier. Scores are comparable only while the wording stays."""

from typing import Literal, TypeAlias, get_args

from gaugeblock.tasks.reference import reference_program
from gaugeblock.tasks.revisions import revision_a
from gaugeblock.tasks.sampler import Dimensions, Split
from gaugeblock.tasks.specs import CadScorer, PlateSpec
from gaugeblock.tasks.wordings import prose, spoken

Tier: TypeAlias = Literal["L0", "L1", "L2", "L3", "L4"]
TIERS: tuple[Tier, ...] = get_args(Tier)

SYSTEM_PROMPT = """\
You are a mechanical designer who models parts in CadQuery.
Reply with one Python code block and nothing else.
Import the library with `import cadquery as cq`, and leave the finished part in a variable named `result`.
Build with Workplanes, as in `cq.Workplane("XY").box(1, 2, 3)`."""

CHEAT_SHEET = """\
CadQuery reminders:
- `hole` drills at every point on the stack, or once at the workplane's origin if there are none. \
Calling it again drills the same spot.
- For several holes, take a workplane on a face, set the points with `pushPoints` or with the `vertices` of \
a construction `rect` (which is centred on the origin), then call `hole` once.
- `translate` moves the body, not the place where the next hole goes. `center` shifts the workplane's origin \
by an offset from where it is now.
- `box` is centred on all three axes by default. `hole` takes a diameter, and goes right through unless \
given a depth. `rect` takes two lengths, then `centered` and `forConstruction`. `rarray` takes two spacings, \
then two integer counts.
- There are no methods named `holes`, `centered`, `rectArray` or `rectangularPattern`.
- A hole needs a body to cut, so start from one of the body's faces, not from a new, empty workplane."""

NO_OTHER_FEATURES = "No other feature is allowed: the part is the plain plate and its four holes."

_TEMPLATE = """\
Fill in the six blanks of this program. Change nothing else and add nothing.

```python
import cadquery as cq

result = (
    cq.Workplane("XY")
    .box(___, ___, ___)
    .faces(">Z")
    .workplane()
    .rect(___, ___, forConstruction=True)
    .vertices()
    .hole(___)
)
```

`box` takes the length, width and thickness, and centres the plate on the origin. `rect` takes the hole \
pitches along X and Y. `hole` takes the diameter."""

_PLACEMENT = "Centre the plate on the origin, with its thickness along Z. Bind the part to `result`."


def task_prompt(spec: PlateSpec, tier: Tier, split: Split, scorer: CadScorer = "0.4.0") -> str:
    """The user message. `split` chooses among L3's wordings; scorer 0.5.0 adds its rule on other features."""
    match tier:
        case "L0":
            paragraphs = [_table(spec, pitches=True), _TEMPLATE]
        case "L1" | "L2":
            paragraphs = [_table(spec, pitches=tier == "L1"), _PLACEMENT]
        case "L3":
            paragraphs = [prose(spec, split)]
        case "L4":
            paragraphs = [_change_order(spec)]
        case _:
            raise ValueError(f"{tier!r} is not a tier: choose from {', '.join(TIERS)}")
    if scorer == "0.5.0":
        paragraphs.append(NO_OTHER_FEATURES)
    return "\n\n".join(paragraphs)


def _table(spec: PlateSpec, *, pitches: bool) -> str:
    pitch_x, pitch_y = spec.pitches
    pattern = f"pitch {pitch_x} mm along X, {pitch_y} mm along Y" if pitches else "one hole near each corner"
    return f"""\
Model a mounting plate in CadQuery to these requirements.

| Row | Requirement | Value |
|---|---|---|
| R1 | Length (X) | {spec.length} mm |
| R2 | Width (Y) | {spec.width} mm |
| R3 | Thickness (Z) | {spec.thickness} mm |
| R4 | Holes | four through holes, diameter {spec.hole_diameter} mm |
| R5 | Hole pattern | rectangular, {pattern} |
| R6 | Edge margin | {spec.edge_margin} mm from each hole's centre to its two nearest edges |"""


def _change_order(spec: PlateSpec) -> str:
    earlier = revision_a(spec)
    changes = "\n".join(
        f"- {field.replace('_', ' ')}: from {spoken(old)} mm to {spoken(new)} mm"
        for field, old, new in zip(Dimensions._fields, earlier.dimensions, spec.dimensions, strict=True)
        if old != new
    )
    return f"""\
This CadQuery program builds revision A of a mounting plate.

```python
{reference_program(earlier)}```

Change order for revision B:
{changes}

Everything else stays as it is: the plate is centred on the origin and has four through holes, one near each \
corner, with its centre at the edge margin from both nearest edges. Return the whole program for revision B, \
with the part in `result`."""
