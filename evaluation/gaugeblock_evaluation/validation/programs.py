"""The CadQuery program that builds a part."""

from collections import defaultdict

from gaugeblock_evaluation.validation.parts import Feature, Part

_ELSEWHERE = (10, -7, 3)


def program(part: Part) -> str:
    steps = [_blank(part), *_edge_work(part), *_drilling(part), *_added_feature(part)]
    if part.method == "built elsewhere and moved back":
        steps.append(f"translate({tuple(-offset for offset in _ELSEWHERE)})")
    return "\n".join(
        ["import cadquery as cq", "", 'result = cq.Workplane("XY")']
        + [f"result = result.{step}" for step in steps]
    )


def _offset(part: Part) -> tuple[float, float, float]:
    return _ELSEWHERE if part.method == "built elsewhere and moved back" else (0, 0, 0)


def _blank(part: Part) -> str:
    if part.method == "extruded rectangle":
        return f"rect({part.length}, {part.width}).extrude({part.thickness / 2}, both=True)"
    x, y, z = _offset(part)
    centre = (part.centre_x + x, y, part.centre_z + z)
    box = f"box({part.length}, {part.width}, {part.thickness})"
    return f"{box}.translate({centre})" if any(centre) else box


def _edge_work(part: Part) -> list[str]:
    """Comes before drilling, or the selectors would take the holes' edges too."""
    steps: dict[Feature | None, str] = {
        "corner fillets": f'edges("|Z").fillet({part.corner_size})',
        "clipped corner": f'edges("|Z and >X and >Y").chamfer({part.corner_size})',
        "top chamfer": 'faces(">Z").edges().chamfer(0.3)',
        "top fillet": 'faces(">Z").edges().fillet(0.3)',
    }
    return [steps[part.feature]] if part.feature in steps else []


def _drilling(part: Part) -> list[str]:
    x, y, _ = _offset(part)
    groups = defaultdict(list)
    for hole in part.holes:
        groups[hole.diameter, hole.depth].append((hole.x + x, hole.y + y))
    steps = []
    for (diameter, depth), centres in groups.items():
        circles = f'cq.Workplane("XY").pushPoints({centres}).circle({diameter / 2})'
        if part.method == "two-way cutter":
            steps.append(f"cut({circles}.extrude({part.thickness}, both=True))")
        elif part.method == "two abutting cutters":
            steps += [f"cut({circles}.extrude({way * part.thickness}))" for way in (1, -1)]
        else:
            points = f"pushPoints({centres})"
            if part.method == "construction rectangle":
                points = f"rect({2 * centres[0][0]}, {2 * centres[0][1]}, forConstruction=True).vertices()"
            steps.append(f'faces(">Z").workplane().{points}.hole({diameter}, {depth})')
    return steps


def _added_feature(part: Part) -> list[str]:
    def block(size: tuple[float, float, float], centre: tuple[float, float, float] = (0, 0, 0)) -> str:
        return f'cq.Workplane("XY").box{size}.translate({centre})'

    thickness, hole = part.thickness, part.holes[0]
    notch = f'cq.Workplane("XY").center(0, {part.width / 2}).circle({hole.diameter / 2})'
    cross_bore = f'cq.Workplane("YZ").circle({min(1, thickness / 4)})'
    steps: dict[Feature | None, str] = {
        "edge notch": f"cut({notch}.extrude({thickness}, both=True))",
        "slot": f"cut({block((6, 2, 2 * thickness))})",
        "pocket": f"cut({block((4, 4, 0.6 * thickness), (0, 0, thickness / 2))})",
        "cross-bore": f"cut({cross_bore}.extrude({part.length}, both=True))",
        "lug": f"union({block((0.6, 0.3, 0.2 * thickness), (hole.x + hole.diameter / 2, hole.y, 0))})",
        "sealed cavity": f"cut({block((1.5, 1.5, 0.4 * thickness))})",
    }
    return [steps[part.feature]] if part.feature in steps else []
