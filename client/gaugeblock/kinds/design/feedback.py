"""The figures that sum up designs."""

from collections.abc import Mapping
from typing import ClassVar

from gaugeblock.kinds.feedback import Feedback, Figure, StoredAnswer, metric, passed

UNBUILT_METRICS = dict.fromkeys(("design_reward", "built", "valid", "gates_passed", "requirements_met"), 0.0)


class DesignFeedback(Feedback):
    title = "Designs"
    note = "A part that did not build counts, with no requirement met."
    figures: ClassVar[Mapping[str, Figure]] = {
        "pass": Figure("Pass", passed),
        "built": Figure("Built", metric("built")),
        "valid": Figure("Valid", metric("valid")),
        "gates_passed": Figure("Past the gates", metric("gates_passed")),
        "requirements_met": Figure("Requirements met", metric("requirements_met")),
    }
    unbuilt_metrics = UNBUILT_METRICS

    def task(self, answer: StoredAnswer) -> str:
        return answer.text("requirements_digest")

    def mistake(self, answer: StoredAnswer) -> str:
        return super().mistake(answer) if answer.metrics.get("valid") else "invalid solid"
