"""A hook's options, and which of them overrule a label of a given kind."""

from collections.abc import Mapping
from typing import Any, TypeAlias, TypeVar

from gaugeblock.errors import InvalidFields, InvalidSubmission
from gaugeblock.kinds import registry
from gaugeblock.kinds.base import Fields, Kind
from gaugeblock.submissions import parse_submission

_Value = TypeVar("_Value")
ByKind: TypeAlias = _Value | Mapping[str, _Value]
"""One value for every kind that has the option, or a value for each kind that is named."""

_NAMES = ("align", "threshold", "tolerance", "variable", "language", "extraction")


def given_options(settings: object) -> dict[str, Any]:
    return {name: value for name in _NAMES if (value := getattr(settings, name, None)) is not None}


def check_options(options: Mapping[str, Any], preferred: Kind | None) -> None:
    """Raises ValueError for a value that no label could take, so that it fails before any generation."""
    for name, given in options.items():
        takers = [kind for kind in registry.KINDS.values() if name in kind.options]
        if isinstance(given, Mapping):
            for chosen, value in given.items():
                if (kind := registry.find(chosen)) is None or kind not in takers:
                    raise ValueError(f"{name} is an option of {_listed(takers)}, not of {chosen!r}")
                if refusal := _refusal(kind, name, value):
                    raise ValueError(f"{name}={value!r} does not suit {refusal}")
            continue
        # With kind="shape", no label is ever a part.
        reached = [kind for kind in takers if not (preferred and _rivals(kind, preferred))]
        if not reached:
            raise ValueError(f"{name} is an option of {_listed(takers)}, which `kind` rules out")
        refusals = [_refusal(kind, name, given) for kind in reached]
        if all(refusals):
            raise ValueError(f"{name}={given!r} does not suit {'; or '.join(refusals)}")


def options_for(kind: Kind, options: Mapping[str, Any], *, guessed: bool = False) -> Fields:
    """`guessed` is whether nothing named the kind. Raises InvalidSubmission."""
    fields = {}
    for name, given in options.items():
        if isinstance(given, Mapping):
            if kind.name in given:
                fields[name] = given[kind.name]
            continue
        if name in kind.options and not _refusal(kind, name, given):
            fields[name] = given
            continue
        # Passing an option by in silence would train on rules that nobody chose.
        suited = [
            other
            for other in registry.KINDS.values()
            if name in other.options and not _refusal(other, name, given)
        ]
        if name in kind.options or (guessed and any(_rivals(kind, other) for other in suited)):
            meant = suited[0].name
            rereading = f"name the kind {meant!r}, or " if _rivals(kind, suited[0]) else ""
            raise InvalidSubmission(
                f"this label is of the kind {kind.name}, and {name}={given!r} suits only {_listed(suited)}: "
                f"{rereading}give the option by kind, as in {name}={{{meant!r}: {given!r}}}"
            )
    return fields


def _rivals(one: Kind, other: Kind) -> bool:
    """Whether one label can be read as either."""
    return one is not other and one.attachment is not None and one.attachment == other.attachment


def _refusal(kind: Kind, name: str, value: object) -> str:
    try:
        parse_submission({**kind.example, name: value})
    except InvalidFields as invalid:
        return f"{kind.name} ({invalid.errors[0].message})"
    return ""


def _listed(kinds: list[Kind]) -> str:
    return " and ".join(kind.name for kind in kinds)
