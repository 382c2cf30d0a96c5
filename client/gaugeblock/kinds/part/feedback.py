"""The figures that sum up parts."""

import re
from collections.abc import Mapping
from typing import ClassVar

from gaugeblock.kinds.feedback import Figure, StoredAnswer, metric, passed
from gaugeblock.kinds.referenced import MISPLACED, ReferenceFeedback

UNBUILT_METRICS = dict.fromkeys(
    ("part_reward", "built", "valid", "iou", "features_found", "stray", "topology_matches"), 0.0
)
_OF_THE_WHOLE = {
    "stray geometry": "stray geometry",
    "bodies": "number of bodies",
    "cavities": "number of cavities",
    "through_holes": "number of through holes",
}


class PartFeedback(ReferenceFeedback):
    title = "Parts"
    note = "A part that did not build counts, with no feature found and an IoU of 0."
    figures: ClassVar[Mapping[str, Figure]] = {
        "pass": Figure("Pass", passed),
        "built": Figure("Built", metric("built")),
        "valid": Figure("Valid", metric("valid")),
        "features_found": Figure("Features found", metric("features_found")),
        "stray": Figure("With stray geometry", metric("stray")),
        "iou": Figure("Mean IoU", metric("iou"), layout=".3f"),
    }
    shown_metrics = ("iou",)
    unbuilt_metrics = UNBUILT_METRICS
    same_rules: ClassVar[Mapping[str, str]] = {"align": ""}
    stated_rules = ("tolerance",)

    def bare_name(self, check: str) -> str:
        return re.split(r" (?:\S*\d|at )", check.lstrip("0123456789, "))[0]

    def features(self, answer: StoredAnswer) -> list[tuple[str, bool]]:
        nouns = (answer.measured or {}).get("features")
        names = {**nouns, **_OF_THE_WHOLE} if isinstance(nouns, dict) else _OF_THE_WHOLE
        # The gate is listed only when it fails, but is asked of every part that was built.
        validity = [("valid solid", bool(answer.metrics.get("valid")))] * bool(answer.verdicts)
        return validity + [
            (str(names.get(name) or "other feature"), passed)
            for name, passed in answer.verdicts
            if name != "gate:valid_solid"
        ]

    def mistake(self, answer: StoredAnswer) -> str:
        if not answer.metrics.get("valid"):
            return "invalid solid"
        if misplaced := MISPLACED.get(answer.text("cause")):
            return misplaced
        found = answer.metrics.get("features_found", 0)
        if found < 1:
            return "some features wrong or missing" if found else "no feature right"
        return "stray geometry" if answer.metrics.get("stray") else "wrong bodies, cavities or through holes"
