"""A triangle of struts between three eyes."""

import math

import cadquery as cq

eyes = {(0, 0): 10, (50, 0): 5, (0, 30): 5}
body = cq.Workplane().center(25, 0).rect(50, 6).extrude(6)
body = body.union(cq.Workplane().center(0, 15).rect(6, 30).extrude(6))
brace = cq.Workplane().center(25, 15).transformed(rotate=(0, 0, -math.degrees(math.atan2(30, 50))))
body = body.union(brace.rect(math.hypot(50, 30), 3.2).extrude(6))
for place, diameter in eyes.items():
    eye = cq.Workplane().center(*place)
    body = body.union(eye.circle(diameter / 2 + 3.2).extrude(6))
    body = body.cut(cq.Workplane().center(*place).circle(diameter / 2).extrude(6))
result = body
