"""Submissions as the bytes that are sent."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from gaugeblock.errors import InvalidSubmission
from gaugeblock.limits import MAX_MODEL_TEXT_BYTES
from gaugeblock.replies import check_reply, reply_text
from gaugeblock.submissions import Submission

_MODEL_TEXT_FIELDS = ("completion", "sender", "receiver", "code", "text")


def encode(submission: object) -> bytes:
    """ASCII-escaped JSON, which carries even a lone surrogate."""
    try:
        encoded = _dumps(submission)
        if len(encoded) > MAX_MODEL_TEXT_BYTES and isinstance(fields := json.loads(encoded), dict):
            return _dumps(_clipped(fields))
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidSubmission(f"the submission cannot be sent: {error}") from None
    return encoded


def _clipped(fields: dict[str, Any]) -> dict[str, Any]:
    """Cut model text to just past its limit, so that it earns its 0 instead of overflowing the body."""
    for name in _MODEL_TEXT_FIELDS:
        if isinstance(reply := fields.get(name), str | list):
            text = reply_text(check_reply(reply), fields.get("extraction", "auto"))
            fields[name] = text[: MAX_MODEL_TEXT_BYTES + 1]
    return fields


def _dumps(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), default=_plain).encode("ascii")


def _plain(value: object) -> object:
    if isinstance(value, Submission):
        # An absent reply and a null one mean different things.
        return {name: field for name, field in value if field is not None or name in value.model_fields_set}
    if isinstance(value, BaseModel | Mapping):
        return dict(value)
    if hasattr(value, "tolist"):  # NumPy values, as data sets hand them out
        return value.tolist()
    raise TypeError(f"{type(value).__name__} is not a JSON value")
