"""A text, and what the two roles made of it."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from gaugeblock import limits
from gaugeblock.fields import BaseSubmission, ReplyField
from gaugeblock.text import utf8


def _check_original(value: str) -> str:
    if not 0 < len(utf8(value)) <= limits.MAX_ORIGINAL_BYTES:
        raise ValueError(f"should be 1 to {limits.MAX_ORIGINAL_BYTES} bytes of text")
    return value


class RoundtripSubmission(BaseSubmission):
    """An original text, the sender's code for it, and what the receiver made of that code."""

    kind: Literal["roundtrip"] = "roundtrip"
    original: Annotated[str, AfterValidator(_check_original)]
    sender: ReplyField = Field(default=None, description="A reply with the code in <code></code>.")
    receiver: ReplyField = Field(default=None, description="A reply with the text in <text></text>.")
    code: str | None = Field(default=None, description="In place of `sender`: taken as it is.")
    text: str | None = Field(default=None, description="In place of `receiver`: taken as it is.")
    errored: bool = Field(default=False, description="A role's rollout failed, so replies may be absent.")
    scorer: Literal["1"] = "1"

    @model_validator(mode="after")
    def _one_field_per_role(self) -> Self:
        for tagged, bare in (("sender", "code"), ("receiver", "text")):
            if getattr(self, tagged) is not None and getattr(self, bare) is not None:
                raise ValueError(f"give {tagged} or {bare}, not both")
            if not self.errored and not {tagged, bare} & self.model_fields_set:
                raise ValueError(f"{tagged} or {bare} is required unless errored is true")
        return self
