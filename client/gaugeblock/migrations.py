"""Bringing results from release 0.2 up to date, whether they come from a file or from a service.

That release gave its reasons only as sentences, so this is the one place that reads any.
"""

import re
from typing import Any

# A results file of that release may have input columns by these names.
_NEW_FIELDS = ("cause", "errors")
_CAUSES = {
    "kernel": re.compile(r"\b(?:Standard|StdFail)_\w+(?::|$)|BRep_API|Null TopoDS_Shape"),
    "cadquery": re.compile(
        r"in CadQuery's |(?:module|from|named) 'cadquery"
        r"|\b(?:Workplane|Sketch|Assembly|Shape|Solid|Compound|Face|Wire|Edge|Vertex|Vector|Location|Plane)"
        r"(?:'(?: object)? has no attribute|\.\w+\(\) )"
    ),
    "python": re.compile(r"^line \d+: "),
}
_FIELD = re.compile(r"([\w.]+): (.*)", re.DOTALL)


def upgraded(result: dict[str, Any]) -> dict[str, Any]:
    if not _is_old(result) or not isinstance(detail := result.get("detail", ""), str):
        return result
    result = dict(result)
    for name in result.keys() & _NEW_FIELDS:
        free = name
        while free in result:
            free = f"input_{free}"
        result[free] = result.pop(name)
    if result.get("status") == "invalid":
        result["errors"] = [named.groups() if (named := _FIELD.match(detail)) else ("", detail)]
    if isinstance(checks := result.get("checks"), list):
        result["checks"] = list(map(_upgraded_check, checks))
    return result | {"cause": _cause(result.get("outcome"), detail)}


def _is_old(result: dict[str, Any]) -> bool:
    if isinstance(stamp := result.get("gaugeblock"), dict):
        return "version" not in stamp
    return not result.keys() & _NEW_FIELDS and ("timing" in result or result.get("status") == "invalid")


def _upgraded_check(check: Any) -> Any:
    if not isinstance(check, dict) or not isinstance(detail := check.get("detail"), str):
        return check
    measured, _, wanted = detail.removeprefix("not met: ").partition(", wanted ")
    return {"measured": measured, "wanted": wanted} | check


def _cause(outcome: object, detail: str) -> str | None:
    if outcome == "runtime_error":
        return next((cause for cause, text in _CAUSES.items() if text.search(detail)), None)
    return "cut_off" if outcome == "no_code" and "looks cut off" in detail else None
