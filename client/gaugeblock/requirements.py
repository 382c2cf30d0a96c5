"""Typed requirements for the `design` kind. Each check is here by its class name, such as `KeepOut`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from gaugeblock.fields import read_reference
from gaugeblock.kinds.design import KIND, files
from gaugeblock.kinds.design.checks import CHECKS
from gaugeblock.kinds.design.regions import Box, Cylinder, Region
from gaugeblock.kinds.design.requirement import Requirement
from gaugeblock.kinds.design.values import Range

RequirementsLike: TypeAlias = Sequence[Requirement | Mapping[str, Any]] | str | os.PathLike[str]
"""Text is the name of a file, or a list as JSON."""

_MODELS = {model.__name__: model for model in CHECKS.values()}
__all__ = ["Box", "Cylinder", "Range", "Region", "Requirement", "RequirementsLike", "load"]
__all__ += list(_MODELS)


def load(source: RequirementsLike) -> list[Requirement]:
    """Checked, with every file read. Raises InvalidSubmission, which names a requirement by its index."""
    fields = KIND.map_references(KIND.read_files({"requirements": source}), read_reference)
    return files.checked(fields["requirements"])


def __getattr__(name: str) -> Any:
    if name in _MODELS:
        return _MODELS[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
