"""From a part to requirements that it meets."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

from gaugeblock.kinds.design import files
from gaugeblock.kinds.design.requirement import Question, Reading
from gaugeblock.kinds.design.submission import MAX_REQUIREMENTS
from gaugeblock.references import Reference
from gaugeblock_workers.design.survey import survey
from gaugeblock_workers.references import geometry_of
from gaugeblock_workers.sandbox.faults import NotBuilt
from gaugeblock_workers.sandbox.jail import Jail, Limits

Fields: TypeAlias = dict[str, Any]
_Ask: TypeAlias = Callable[[Sequence[Question]], list[Reading]]


def describe(reference: Reference, variable: str | None, limits: Limits, jail: Jail) -> list[Fields]:
    """Each has been tried on the part. Raises NotBuilt."""
    if reference.form == "stl":
        raise NotBuilt("no_solid", "an STL has no faces to measure: give a STEP file or a program")
    part = geometry_of(reference, variable, limits, jail)

    def ask(questions: Sequence[Question]) -> list[Reading]:
        if not (found := survey(part, questions, {}, limits, jail, reference.form)).valid:
            raise NotBuilt("no_solid", "the kernel finds the part invalid, so it meets no requirements")
        return found.readings

    drafts = list(_drafts(ask))[:MAX_REQUIREMENTS]
    requirements = files.checked(drafts)
    tried = zip(drafts, requirements, ask([each.question() for each in requirements]), strict=True)
    return [draft for draft, requirement, reading in tried if requirement.holds(reading)]


def _drafts(ask: _Ask) -> Iterator[Fields]:
    extent, bulk, topology, bores = ask([Question(name) for name in ("extent", "bulk", "topology", "bores")])
    # The usual 0.1 mm would say nothing about a very small part.
    tolerance = min(0.1, _down(extent["longest"] / 100, 1))
    within = {"tolerance": tolerance} if tolerance < 0.1 else {}

    def mm(length: float) -> float:
        return _tidy(round(length, 2 - math.floor(math.log10(tolerance))))

    yield {"check": "size", **{axis: mm(extent[axis]) or extent[axis] for axis in "xyz"}, **within}
    if not bulk.problem:
        yield {"check": "volume", "value": _tidy(float(f"{bulk['volume']:.5g}"))}
        yield {"check": "center_of_mass", **{axis: mm(bulk[axis]) for axis in "xyz"}, **within}
    yield from ({"check": name, "value": int(topology[name])} for name in ("bodies", "through_holes"))
    if wall := _wall(ask, extent["shortest"]):
        yield {"check": "wall", "min": wall}
    yield from ({"check": "symmetric", "plane": plane, **within} for plane in ("XY", "XZ", "YZ"))
    yield {"check": "overhang", "max": 45}
    yield from (holes | within for holes in _holes(bores, mm))


def _wall(ask: _Ask, thickness: float) -> float:
    """Walls are only sought near the limit, so the limit is lowered until none is found."""
    for _ in range(8):
        (found,) = ask([Question("thickness", {"least": 0.995 * thickness})])
        if not found["thinnest"]:
            return 0
        if found["thinnest"] >= 0.995 * thickness:
            break
        thickness = found["thinnest"]
    return _down(1.003 * thickness, 2)


def _holes(bores: Reading, mm: Callable[[float], float]) -> Iterator[Fields]:
    alike = defaultdict(list)
    for number in range(sum(name.endswith(".depth") for name in bores.values)):
        diameter, depth, through, *rest = (
            bores[f"{number}.{each}"] for each in ("diameter", "depth", "through", *"xyzijk")
        )
        sign = math.copysign(1, max(rest[3:], key=abs))
        axis = tuple(_tidy(round(sign * each, 4)) for each in rest[3:])
        alike[mm(diameter) or diameter, axis, 0 if through else mm(depth) or depth].append(
            list(map(mm, rest[:3]))
        )
    for (diameter, axis, depth), places in sorted(alike.items()):
        sizes = {"diameter": diameter, "through": not depth, **({"depth": depth} if depth else {})}
        yield {"check": "holes", "count": len(places), **sizes, "axis": list(axis), "at": sorted(places)}


def _down(value: float, digits: int) -> float:
    step = 10.0 ** (math.floor(math.log10(value)) + 1 - digits)
    return _tidy(float(f"{math.floor(value / step) * step:.{digits}g}"))


def _tidy(value: float) -> float:
    return int(value) if value == int(value) else value
