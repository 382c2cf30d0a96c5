"""Hexagon bar, with a blind bore at each end."""

import cadquery as cq

bar = cq.Workplane().transformed(rotate=(0, 0, 30)).polygon(6, 17).extrude(30)
bar = bar.faces(">Z").workplane().hole(8, 13).faces("<Z").workplane().hole(5, 13)
result = bar.cut(cq.Workplane("YZ").pushPoints([(0, 6), (0, 24)]).circle(1.65).extrude(20, both=True))
