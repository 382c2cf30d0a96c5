"""The figures that sum up shapes."""

from collections.abc import Mapping
from statistics import median
from typing import ClassVar

from gaugeblock.kinds.feedback import Figure, StoredAnswer, metric, passed
from gaugeblock.kinds.referenced import ReferenceFeedback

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
        return (
            "too little overlap"
            if answer.metrics.get("topology_matches")
            else "wrong bodies or through holes"
        )
