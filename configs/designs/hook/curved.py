"""A round cradle on a strap."""

import cadquery as cq


def bar(x0, y0, x1, y1):
    return cq.Workplane().center((x0 + x1) / 2, (y0 + y1) / 2).rect(x1 - x0, y1 - y0).extrude(12)


ring = cq.Workplane().center(11, -44).circle(11).circle(6).extrude(12)
cradle = ring.intersect(bar(0, -60, 22, -44))
saddle = bar(-25, -13, 5, 5).edges("|Z and >Y").fillet(5).cut(bar(-20, -20, 0, 0))
lip = cq.Workplane().center(19.5, -41).slot2D(14, 5, 90).extrude(12).intersect(bar(0, -44, 30, 0))
result = saddle.union(bar(0, -44, 5, -13)).union(cradle).union(lip)
