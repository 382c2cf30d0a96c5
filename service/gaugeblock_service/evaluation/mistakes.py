"""One label for each failed CAD answer: the first that fits. Labels explain a score and never move it."""

import re
from collections import Counter

from gaugeblock import PlateSpec
from gaugeblock.tasks.revisions import revision_a
from gaugeblock_service.evaluation.measured import Measured
from gaugeblock_service.evaluation.patterns import change_order_mistake, pattern_mistake
from gaugeblock_service.evaluation.stored import Row

CUT_OFF = "cut off"

_BY_OUTCOME = {
    "timeout": "timeout",
    "syntax_error": "syntax error",
    "no_code": "no part produced",
    "no_solid": "no part produced",
}
_BY_ERROR_TEXT = {
    "geometry kernel failure": re.compile(r"\b(?:Standard|StdFail)_\w+(?::|$)|BRep_API|Null TopoDS_Shape"),
    "CadQuery API error": re.compile(
        r"in CadQuery's |(?:module|from|named) 'cadquery"
        r"|\b(?:Workplane|Sketch|Assembly|Shape|Solid|Compound|Face|Wire|Edge|Vertex|Vector|Location|Plane)"
        r"(?:'(?: object)? has no attribute|\.\w+\(\) )"
    ),
    "Python error in model code": re.compile(r"^line \d+: "),
}
_BY_REQUIREMENT = {
    "R1:length": "wrong plate size",
    "R2:width": "wrong plate size",
    "R3:thickness": "wrong plate size",
    "R8:z_datum": "off Z datum",
    "R4b:hole_diameter": "wrong hole diameter",
    "R4a:hole_count": "wrong hole count",
    "R6:material": "material off",
    "R7:edge_margin": "edge margin off",
    "R5:hole_pattern": "holes misplaced (other)",
    "R9:no_other_features": "extra features",
}


def mistake(row: Row) -> str:
    if _hit_token_cap(row):
        return "degenerate loop" if _loops(row.reply) else CUT_OFF
    if not row.checks:
        return _build_mistake(row)
    if row.plate and row.part and (label := _geometry_mistake(row, row.part, row.plate)):
        return label
    failed = row.failed_checks
    if gates := [name for name in failed if name.startswith("gate:")]:
        return gates[0].replace(":", ": ")
    return next((label for name, label in _BY_REQUIREMENT.items() if name in failed), "other")


def _hit_token_cap(row: Row) -> bool:
    if row.finish_reason:
        return row.finish_reason.lower() in ("length", "max_tokens")
    return row.outcome == "no_code" and "looks cut off" in row.detail


def _loops(reply: str) -> bool:
    if len(tail := reply[-1500:]) < 200:
        return False
    lines = Counter(line.strip() for line in tail.splitlines())
    return (
        sum(map(str.isspace, tail)) >= 0.8 * len(tail)
        or any(len(line) >= 6 and count >= 6 for line, count in lines.items())
        or tail.count(tail[-24:]) >= 6
    )


def _build_mistake(row: Row) -> str:
    if row.outcome == "runtime_error":
        return next(
            (label for label, text in _BY_ERROR_TEXT.items() if text.search(row.detail)), "build failed"
        )
    return _BY_OUTCOME.get(row.outcome or "", "build failed")


def _geometry_mistake(row: Row, part: Measured, plate: PlateSpec) -> str | None:
    # Only a bundled spec has a known revision A.
    if (
        row.tier == "L4"
        and row.bundled
        and (label := change_order_mistake(part, row.program, plate, revision_a(plate)))
    ):
        return label
    return pattern_mistake(part, row.program, plate)
