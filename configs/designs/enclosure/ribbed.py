"""A thin case with ribs outside, a gabled window for the plug, and a rail for each pair of screws."""

import cadquery as cq

case = cq.Workplane().rect(65.4, 45.4).extrude(22).faces(">Z").shell(-1.7)
ribs = cq.Workplane().rarray(14, 49, 4, 2).rect(2, 4).extrude(22)
rails = cq.Workplane().pushPoints([(-26, 0), (26, 0)]).rect(6, 38).extrude(6)
screws = cq.Workplane().workplane(offset=2).rect(52, 32, forConstruction=True).vertices().circle(1.25)
gable = [(-6, 7), (6, 7), (6, 13), (0, 19.5), (-6, 13)]
window = cq.Workplane("YZ").workplane(offset=30).polyline(gable).close().extrude(20)
result = case.union(ribs).union(rails).cut(screws.extrude(4)).cut(window)
