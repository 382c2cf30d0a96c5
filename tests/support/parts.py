"""A bracket whose features can be changed one at a time."""

FEATURES = {
    "bore": ".cut(W().center(10, 5).circle({bore} / 2).extrude(9))",
    "bolts": ".cut(W().pushPoints({bolts}).circle(2).extrude(9))",
    "pocket": ".cut(W(origin=(-14, 0, 6 - {pocket})).rect(12, 16).extrude(9))",
    "boss": ".union(W(origin=(10, {boss}, 6)).circle(3).extrude(4))",
}
BOLTS = [(-25, -15), (25, -15), (-25, 15), (25, 15)]
SIZES = {"bore": 6.5, "bolts": BOLTS, "pocket": 2, "boss": -10}


def bracket(then="", **changes):
    """A feature that is None is left out. `then` is more calls."""
    sizes = SIZES | changes
    features = "".join(call.format(**sizes) for name, call in FEATURES.items() if sizes[name] is not None)
    return f"W = cq.Workplane\nresult = W().rect(60, 40).extrude(6){features}{then}"


BRACKET = bracket()


def part(completion=BRACKET, reference=BRACKET, **fields):
    """A reference that is text is a program."""
    reference = {"code": reference} if isinstance(reference, str) else reference
    return {"kind": "part", "completion": completion, "reference": reference, **fields}
