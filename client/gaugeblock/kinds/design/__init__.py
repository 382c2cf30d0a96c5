"""The `design` kind: whether a part meets measured requirements, whatever its shape."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ClassVar

from pydantic import BaseModel

from gaugeblock.errors import FieldError, InvalidFields
from gaugeblock.kinds.base import Fields, Kind, named_language
from gaugeblock.kinds.design import files
from gaugeblock.kinds.design.feedback import DesignFeedback
from gaugeblock.kinds.design.regions import is_reference
from gaugeblock.kinds.design.submission import MAX_REQUIREMENTS, DesignSubmission, region_of
from gaugeblock.kinds.design.values import present
from gaugeblock.references import Reference


class DesignKind(Kind):
    submission = DesignSubmission
    example: ClassVar[Fields] = {
        "kind": "design",
        "completion": "result = cq.Workplane().box(40, 30, 5).faces('>Z').hole(6.5)",
        "requirements": [
            {"check": "size", "x": 40, "y": 30, "z": {"min": 4, "max": 8}},
            {"check": "holes", "diameter": 6.5, "count": 1, "through": True},
            {"check": "wall", "min": 2},
        ],
    }
    feedback = DesignFeedback()
    options = ("reward", "variable", "extraction", "language")
    attachment = "requirements"
    bare_label = "a list of requirements, or a file of them such as 'bracket.yaml'"

    def read_label(self, label: object) -> Fields | None:
        label = _listed(label)
        if isinstance(label, str | os.PathLike):
            is_bare = files.names_a_file(label) or os.fspath(label).lstrip().startswith("[")
        else:
            is_bare = isinstance(label, list) and any(_has_check(each) for each in label)
        return {"requirements": label} if is_bare else super().read_label(label)

    def read_files(self, fields: Mapping[str, Any], folder: Path = Path()) -> Fields:
        if not isinstance(given := fields.get("requirements"), str | os.PathLike):
            return dict(fields)
        return {**fields, "requirements": files.read(given, folder)}

    def map_references(self, fields: Mapping[str, Any], replace: Callable[[object], object]) -> Fields:
        def mapped(index: int, requirement: Any) -> object:
            if not is_reference(region := region_of(requirement)):
                return requirement
            try:
                return {
                    **dict(requirement),
                    "region": replace(present(region) if isinstance(region, Mapping) else region),
                }
            except InvalidFields as invalid:
                field = f"requirements.{index}.region"
                raise InvalidFields(*(FieldError(field, each.message) for each in invalid.errors)) from None

        if (
            not isinstance(given := _listed(fields.get("requirements")), list)
            or len(given) > MAX_REQUIREMENTS
        ):
            return dict(fields)
        return {**fields, "requirements": [mapped(*each) for each in enumerate(given)]}

    def recorded(self, fields: Mapping[str, Any]) -> Fields:
        try:
            requirements = files.checked(fields.get("requirements"))
        except InvalidFields:
            return {}
        digest = hashlib.sha256(json.dumps(requirements, default=_essence, sort_keys=True).encode())
        rules = {"variable": fields.get("variable"), **named_language(fields)}
        return {"requirements_digest": digest.hexdigest()[:16], **rules}


def _listed(given: Any) -> Any:
    """Data sets hand out lists as NumPy arrays."""
    return list(given) if isinstance(given, tuple) or getattr(given, "ndim", 0) == 1 else given


def _has_check(requirement: object) -> bool:
    return "check" in requirement if isinstance(requirement, Mapping) else hasattr(requirement, "check")


def _essence(model: BaseModel) -> object:
    """Without defaults, so that a field added later changes no digest."""
    if isinstance(model, Reference):
        return model.digest
    fields = type(model).model_fields
    return {name: value for name, value in model if name == "check" or value != fields[name].default}


KIND = DesignKind()
