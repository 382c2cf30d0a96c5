"""The verdict on a shape, and the figures that sum up shapes."""

from collections.abc import Mapping
from statistics import median
from typing import Any, ClassVar

from gaugeblock.kinds.feedback import Figure, StoredAnswer, metric, passed
from gaugeblock.kinds.referenced import MISPLACED, ReferenceFeedback, misplacement_in_words

# No two shapes in a unit box can do worse, and no shape that was built is reported as worse.
WORST_CHAMFER = 6.0
UNBUILT_SHAPE_METRICS = {
    "built": 0.0,
    "valid": 0.0,
    "iou": 0.0,
    "chamfer": WORST_CHAMFER,
    "volume_ratio": 0.0,
    "topology_matches": 0.0,
}
_FEATURES = {"iou": "overlap", "bodies": "number of bodies", "through_holes": "number of through holes"}


def verdict(iou: float, measured: Mapping[str, Any], threshold: float) -> dict[str, Any]:
    """The fields of a built part's result that depend on the threshold, so stored ones can be rejudged."""
    answer, reference = measured["answer"], measured["reference"]
    checks = [_check("iou", iou >= threshold, f"{iou:g}", f"{threshold:g} or more")] + [
        _check(name, answer[name] == reference[name], str(answer[name]), str(reference[name]))
        for name in ("bodies", "through_holes")
    ]
    failures = [f"{check['name']} is {check['detail']}" for check in checks if not check["passed"]]
    cause, found = None, measured.get("misplacement")
    if failures and found and found["iou"] >= threshold:
        cause = found["faults"][0]
        failures.append(misplacement_in_words(found))
    elif failures and found:
        failures.append(f"it is {found['summary']}, but even in place its iou is only {found['iou']:g}")
    return {
        "outcome": "partial" if failures else "pass",
        "cause": cause,
        "detail": "; ".join(failures) or f"iou is {iou:g}, and the bodies and through holes match",
        "checks": checks,
    }


def _check(name: str, passed: bool, measured: str, wanted: str) -> dict[str, Any]:
    detail = f"{measured}, wanted {wanted}"
    return {"name": name, "passed": passed, "detail": detail, "measured": measured, "wanted": wanted}


class ShapeFeedback(ReferenceFeedback):
    title = "Reference shapes"
    note = "A part that did not build counts, with an IoU of 0 and the worst chamfer."
    figures: ClassVar[Mapping[str, Figure]] = {
        "pass": Figure("Pass", passed),
        "built": Figure("Built", metric("built")),
        "valid": Figure("Valid", metric("valid")),
        "topology_matches": Figure("Same topology", metric("topology_matches")),
        "iou": Figure("Mean IoU", metric("iou"), layout=".3f"),
        "median_chamfer": Figure("Median chamfer", metric("chamfer"), median, ".3g"),
    }
    shown_metrics = ("valid", "chamfer", "volume_ratio")
    unbuilt_metrics = UNBUILT_SHAPE_METRICS
    same_rules: ClassVar[Mapping[str, str]] = {"align": ""}
    stated_rules = ("threshold",)

    def features(self, answer: StoredAnswer) -> list[tuple[str, bool]]:
        return [(_FEATURES.get(name, name), passed) for name, passed in answer.verdicts]

    def mistake(self, answer: StoredAnswer) -> str:
        if misplaced := MISPLACED.get(answer.text("cause")):
            return misplaced
        return (
            "too little overlap"
            if answer.metrics.get("topology_matches")
            else "wrong bodies or through holes"
        )
