"""A kind that pays for the share of a word's letters that a reply has."""

from typing import ClassVar, Literal

from gaugeblock.fields import BaseSubmission, CompletionField
from gaugeblock.kinds.base import Fields, Kind


class ToySubmission(BaseSubmission):
    kind: Literal["toy"] = "toy"
    completion: CompletionField
    spec: str  # as a plate has


class ToyKind(Kind):
    submission = ToySubmission
    example: ClassVar[Fields] = {"kind": "toy", "completion": "ab", "spec": "abcd"}


KIND = ToyKind()
