import io
import json

import cadquery as cq

from gaugeblock_workers.design import answer


def test_a_filled_bore_is_no_hole_where_the_solids_cannot_be_fused():
    washer = cq.Workplane().circle(10).circle(3).extrude(2).val()

    def bores(other):
        cq.Compound.makeCompound([washer, other]).exportBrep(brep := io.BytesIO())
        asked = {"questions": [("bores", {})], "deflection": None, "regions": {}, "fuse": False}
        return json.loads(answer.transform(brep.getvalue(), **asked))["readings"][0]["values"]

    assert bores(cq.Solid.makeCylinder(1, 2, (9, 0, 0)))["0.diameter"] == 6
    assert bores(cq.Solid.makeCylinder(9, 20, (0, 0, -9))) == {}
