"""Requirements and parts that tests of designs share."""

from tests.support.samples import ROOT

EXAMPLES = sorted((ROOT / "configs" / "designs").glob("*/requirements.*"))
WASHER = "result = cq.Workplane().circle(10).circle(3).extrude(2)"
DISC = "result = cq.Workplane().circle(10).extrude(2)"
NEEDS = [
    {"check": "size", "x": 20, "z": {"min": 1.5, "max": 3}},
    {"check": "holes", "name": "bolt", "diameter": 6, "count": 1, "through": True, "weight": 3},
]


def design(completion, *requirements, **fields):
    return {"kind": "design", "completion": completion, "requirements": list(requirements or NEEDS), **fields}


def box(low, high):
    return {"box": {"low": low, "high": high}}
