"""Every kind that the client knows."""

import importlib

from gaugeblock.errors import FieldError, InvalidFields
from gaugeblock.kinds.base import Kind

# A row or label that fits several kinds belongs to the earliest, so a new kind goes last.
_PACKAGES = (
    "gaugeblock.kinds.plate",
    "gaugeblock.kinds.roundtrip",
    "gaugeblock.kinds.shape",
    "gaugeblock.kinds.part",
    "gaugeblock.kinds.design",
)

KINDS: dict[str, Kind] = {
    kind.name: kind for kind in (importlib.import_module(package).KIND for package in _PACKAGES)
}


def find(name: object) -> Kind | None:
    return KINDS.get(name) if isinstance(name, str) else None


def named(name: object) -> Kind:
    """Raises InvalidFields."""
    if kind := find(name):
        return kind
    raise InvalidFields(FieldError("kind", f"should be one of {', '.join(map(repr, KINDS))}"))
