"""Turned, with a waist, and bored right through."""

import cadquery as cq

bore = [(4, 30), (4, 16), (2.5, 16), (2.5, 0)]
outside = [(7, 0), (7, 11), (6, 12), (8, 15), (8, 30)]
body = cq.Workplane("XZ").polyline(bore + outside).close().revolve(360, (0, 0), (0, 1))
result = body.cut(cq.Workplane("YZ").pushPoints([(0, 6), (0, 24)]).circle(1.65).extrude(20, both=True))
