"""One 3 mm sheet, bent to an L."""

import cadquery as cq

profile = [(-48, 0), (3, 0), (3, 52), (0, 52), (0, 3), (-48, 3)]
sheet = cq.Workplane("XZ").polyline(profile).close().extrude(22, both=True)
face = cq.Workplane("YZ").center(0, 30)
motor = face.circle(11.5).rect(31, 31, forConstruction=True).vertices().circle(1.7).extrude(3)
table = cq.Workplane().center(-26, 0).rect(28, 30, forConstruction=True).vertices().circle(2.75).extrude(3)
result = sheet.cut(motor).cut(table)
