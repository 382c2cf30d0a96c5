"""What the kinds that compare an answer with one reference have in common."""

import os
from collections.abc import Mapping
from typing import Any

from gaugeblock.kinds.base import Fields, Kind, named_language
from gaugeblock.kinds.feedback import Feedback, StoredAnswer
from gaugeblock.references import FORMS, Reference, form_of

RIGHT_SHAPE = 0.99
"""The IoU from which a shape is called right. No threshold moves it, since a low one passes wrong shapes."""

MISPLACED = {
    "turned": "right shape, turned",
    "wrong_unit": "right shape, wrong unit",
    "scaled": "right shape, scaled",
    "shifted": "right shape, shifted",
}
"""The mistake that each `cause` is reported as."""


def misplacement_in_words(found: Mapping[str, Any]) -> str:
    advice = "no alignment of a shape undoes that"
    if found["fix"]:
        advice = f"it passes with {' and '.join(f'{name}={value}' for name, value in found['fix'].items())}"
    right = "right" if found["iou"] >= RIGHT_SHAPE else "nearly right"
    return f"the shape is {right}, but it is {found['summary']}; {advice}"


class ReferenceFeedback(Feedback):
    def task(self, answer: StoredAnswer) -> str:
        return answer.text("reference_digest")


class ReferenceKind(Kind):
    attachment = "reference"
    bare_label = "a reference, such as 'part.step' or {\"code\": ...}"

    def read_label(self, label: object) -> Fields | None:
        if isinstance(label, str) and "ISO-10303-21" in label[:40]:
            return {"reference": {"step": label}}
        return {"reference": label} if _is_reference(label) else super().read_label(label)

    def recorded(self, fields: Mapping[str, Any]) -> Fields:
        if not isinstance(reference := fields.get("reference"), Reference):
            return {}
        apart = ("reward", "extraction", "language")
        options = {name: fields[name] for name in self.options if name not in apart}
        return {"reference_digest": reference.digest[:16], **options, **named_language(fields)}


def _is_reference(label: object) -> bool:
    if isinstance(label, Mapping):
        return bool(label) and label.keys() <= {*FORMS}
    return isinstance(label, Reference | os.PathLike) or bool(
        isinstance(label, str) and form_of(label.strip())
    )
