"""A milled bracket with a forked foot and two gussets."""

import cadquery as cq

upright = cq.Workplane("YZ").center(0, 26).rect(50, 52).extrude(3.5).edges("|X and >Z").fillet(6)
foot = cq.Workplane().center(-23.5, 0).rect(47, 50).extrude(3.5).edges("|Z and <X").chamfer(2)
foot = foot.cut(cq.Workplane().center(-40, 0).slot2D(64, 16).extrude(4))
gusset = cq.Workplane("XZ").workplane(offset=22).polyline([(0, 3), (0, 30), (-27, 3)]).close().extrude(3)
body = upright.union(foot).union(gusset).union(gusset.mirror("XZ"))
bolts = [(y, z) for y in (-15.5, 15.5) for z in (14.5, 45.5)]
body = body.cut(cq.Workplane("YZ").pushPoints(bolts).circle(1.7).extrude(4))
body = body.cut(cq.Workplane("YZ").center(0, 30).circle(12).extrude(4))
feet = [(x, y) for x in (-12, -40) for y in (-15, 15)]
result = body.cut(cq.Workplane().pushPoints(feet).circle(2.75).extrude(4))
