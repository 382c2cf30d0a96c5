"""Every hole, for describing a part."""

from gaugeblock_workers.design.facts import Reading, reading
from gaugeblock_workers.design.subject import Subject

_MOST = 4096


def measure(subject: Subject) -> Reading:
    """The value named `3.depth` is the fourth hole's depth, and so on."""
    bores, values = subject.bores, dict[str, float]()
    for number, bore in enumerate([each for each in bores.all[:_MOST] if not bores.flaw(each)]):
        facts = {"diameter": 2 * bore.radius, "depth": bore.depth, "through": bores.is_through(bore)}
        facts |= dict(zip("xyzijk", (*bore.middle, *bore.axis), strict=True))
        values |= {f"{number}.{name}": float(value) for name, value in facts.items()}
    return reading((), "", **values)
