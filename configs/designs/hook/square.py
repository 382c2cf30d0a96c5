"""One outline with square corners."""

import cadquery as cq

outer = [(-24, -14), (-24, 4), (4.5, 4), (4.5, -49.5), (17, -49.5), (17, -36), (21, -36), (21, -54)]
inner = [(0, -54), (0, 0), (-20, 0), (-20, -14)]
result = cq.Workplane().polyline(outer + inner).close().extrude(12)
