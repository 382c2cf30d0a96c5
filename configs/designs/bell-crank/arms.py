"""Two arms on a hub."""

import cadquery as cq

hub = cq.Workplane().circle(9).extrude(6)
long_arm = cq.Workplane().center(25, 0).slot2D(62, 12).extrude(6)
short_arm = cq.Workplane().center(0, 15).slot2D(42, 12, 90).extrude(6)
pins = cq.Workplane().pushPoints([(50, 0), (0, 30)]).circle(2.5).extrude(6)
result = hub.union(long_arm).union(short_arm).cut(pins).cut(cq.Workplane().circle(5).extrude(6))
