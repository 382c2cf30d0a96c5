"""A rounded box, with a notch for the plug."""

import cadquery as cq

tray = cq.Workplane().rect(66, 46).extrude(22).edges("|Z").fillet(4).faces(">Z").shell(-2)
places = [(x, y) for x in (-26, 26) for y in (-16, 16)]
posts = cq.Workplane().workplane(offset=2).pushPoints(places).circle(3).circle(1.25).extrude(4)
notch = cq.Workplane().box(10, 12, 20).translate((33, 0, 17))
result = tray.union(posts).cut(notch)
