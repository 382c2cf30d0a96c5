"""The right answer to a spec. The jail keeps model code from reading this file."""

from gaugeblock.tasks.specs import PlateSpec


def reference_program(spec: PlateSpec) -> str:
    pitch_x, pitch_y = spec.pitches
    return f"""\
import cadquery as cq

result = (
    cq.Workplane("XY")
    .box({spec.length}, {spec.width}, {spec.thickness})
    .faces(">Z")
    .workplane()
    .rect({pitch_x}, {pitch_y}, forConstruction=True)
    .vertices()
    .hole({spec.hole_diameter})
)
"""
