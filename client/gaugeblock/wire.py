"""Submissions as the bytes that are sent."""

import json
import os
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel

from gaugeblock.errors import InvalidSubmission
from gaugeblock.fields import BaseSubmission, read_reference
from gaugeblock.kinds import registry
from gaugeblock.limits import MAX_MODEL_TEXT_BYTES
from gaugeblock.references import Reference
from gaugeblock.replies import check_reply, is_oversize, reply_text


class Item(NamedTuple):
    """A submission, and apart from it the references that it names by their digests."""

    fields: bytes
    reference: Reference | None = None
    more_references: tuple[Reference, ...] = ()

    @property
    def references(self) -> dict[str, Reference]:
        return {one.digest: one for one in (self.reference, *self.more_references) if one}

    def alone(self) -> bytes:
        if not (references := self.references):
            return self.fields
        fields = json.loads(self.fields)
        kind = registry.named(fields["kind"])
        return _dumps(kind.map_references(fields, lambda digest: references[str(digest)]))


class Packer:
    """Reads, checks and keeps each reference once, however many submissions share it."""

    def __init__(self) -> None:
        self._references: dict[Hashable, Reference] = {}

    def pack(self, submission: object) -> Item:
        """Raises InvalidSubmission."""
        fields = submission.given() if isinstance(submission, BaseSubmission) else submission
        if not isinstance(fields, Mapping) or not (kind := registry.find(fields.get("kind"))):
            return Item(encode(fields))
        if fields.get("drawing") is False:  # an older service would refuse the field
            fields = {name: value for name, value in fields.items() if name != "drawing"}
        found: list[Reference] = []

        def name(given: object) -> str:
            found.append(self._read(given))
            return found[-1].digest

        encoded = encode(kind.map_references(kind.read_files(fields), name))
        return Item(encoded, next(iter(found), None), tuple(found[1:]))

    def _read(self, given: object) -> Reference:
        if isinstance(given, Mapping) and all(isinstance(text, str | None) for text in given.values()):
            key: Hashable = tuple(given.items())
        elif isinstance(given, str | os.PathLike):
            key = os.fspath(given)
        else:
            return read_reference(given)
        if key not in self._references:
            self._references[key] = read_reference(given)
        return self._references[key]


def references_of(items: Iterable[Item]) -> dict[str, Reference]:
    return {digest: reference for item in items for digest, reference in item.references.items()}


def batch(items: Iterable[Item]) -> bytes:
    items = list(items)
    references = references_of(items)
    shared = b',"references":' + _dumps(references) if references else b""
    return b'{"items":[' + b",".join(item.fields for item in items) + b"]" + shared + b"}"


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
    """Oversize model text earns its 0 whatever it says, so it is sent as the least that is oversize."""
    if not (kind := registry.find(fields.get("kind"))):
        return fields
    for name in kind.replies:
        if isinstance(reply := fields.get(name), str | list | dict):
            text = reply_text(check_reply(reply), kind.extraction(fields))
            fields[name] = "x" * (MAX_MODEL_TEXT_BYTES + 1) if is_oversize(text) else text
    return fields


def _dumps(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), default=_plain).encode("ascii")


def _plain(value: object) -> object:
    if isinstance(value, BaseSubmission):
        return value.given()
    if isinstance(value, Reference):
        return {value.form: value.text}
    if isinstance(value, BaseModel | Mapping):
        return dict(value)
    if hasattr(value, "tolist"):  # NumPy values, as data sets hand them out
        return value.tolist()
    raise TypeError(f"{type(value).__name__} is not a JSON value")
