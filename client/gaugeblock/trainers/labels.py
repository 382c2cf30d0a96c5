"""From a data set's label to the submission that it stands for."""

import contextlib
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gaugeblock.errors import InvalidFields, InvalidSubmission
from gaugeblock.kinds import registry
from gaugeblock.kinds.base import Fields, Kind
from gaugeblock.kinds.design.files import names_a_file
from gaugeblock.references import form_of
from gaugeblock.text import printable

_ATTACHMENTS = {kind.attachment for kind in registry.KINDS.values()}
_FIELDS = {name for kind in registry.KINDS.values() for name in kind.submission.model_fields}
_AS_A_REFERENCE = '{"reference": {"code": ...}}'
_PROGRAM = re.compile(
    r"^[ \t]*+(?:import \w|from [\w.]++ import |with \w++\(|\w++ *+=[^\n(]*+\(|cq\.\w++\(|```)", re.MULTILINE
)


def read_label(label: object, preferred: Kind | None = None) -> tuple[Kind, Fields]:
    """The kind, and its fields but for the replies. Raises InvalidSubmission."""
    label = _parsed(label)
    _refuse_a_program(label, "the label", '{"code": ...}')
    kind, fields = _read(label, preferred)
    _refuse_a_program(fields.get("reference"), "the label's reference", _AS_A_REFERENCE)
    if kind.name == "cad":
        _refuse_a_program(fields.get("spec"), "the label's spec", _AS_A_REFERENCE)
    return kind, fields


def states_kind(label: object) -> bool:
    label = _parsed(label)
    return isinstance(label, Mapping) and bool(label.get("kind"))


def check_files(fields: Mapping[str, Any]) -> None:
    """Raises InvalidSubmission for a file that cannot be opened: the run's fault, and not the task's."""
    kind = registry.named(fields["kind"])

    def check(given: object) -> None:
        name = os.fspath(given).strip() if isinstance(given, str | os.PathLike) else ""
        if not name or name.startswith(("{", "[")):
            return
        try:
            Path(os.path.expanduser(name)).open("rb").close()  # noqa: PTH111
        except (OSError, ValueError) as error:
            place = "" if Path(name).is_absolute() else f" (the working directory is {Path.cwd()})"
            why = f"cannot read {printable(name, 200)}: {getattr(error, 'strerror', error)}{place}"
            raise InvalidSubmission(f"{kind.attachment}: {why}") from None

    check(fields.get(kind.attachment or ""))
    with contextlib.suppress(InvalidFields):  # a file that is there, but is wrong
        kind.map_references(kind.read_files(fields), check)


def _refuse_a_program(given: object, place: str, form: str) -> None:
    if not isinstance(given, str) or given.lstrip().startswith(("{", "[")) or "ISO-10303-21" in given[:40]:
        return
    is_a_name = "\n" not in given.strip() and (form_of(given.strip()) or names_a_file(given))
    if not is_a_name and _PROGRAM.search(given):
        raise InvalidSubmission(
            f"{place} looks like a program. To compare answers with the part that it builds, "
            f"write the label as {form}, or name a .py file that holds it"
        )


def _read(label: object, preferred: Kind | None) -> tuple[Kind, Fields]:
    stated = registry.named(label["kind"]) if isinstance(label, Mapping) and label.get("kind") else None
    for kind in filter(None, [preferred, *([stated] if stated else registry.KINDS.values())]):
        # A short form such as {"code": ...} may use a name that is another kind's field.
        readings = (_own(label, kind, strictly) for strictly in (kind is preferred, False))
        if fields := next(filter(None, map(kind.read_label, readings)), None):
            return kind, fields | {"kind": kind.name}
    if isinstance(label, Mapping):
        # An attachment may be an empty cell, which is a bad reference like any other.
        for kind in filter(None, [stated] if stated else [preferred, *registry.KINDS.values()]):
            if empty := _empty_attachment(label, kind):
                return kind, empty | {"kind": kind.name}
        if stated:
            return stated, _present(label)  # the service names what it lacks
    forms = dict.fromkeys(kind.bare_label for kind in registry.KINDS.values() if kind.bare_label)
    raise InvalidSubmission(
        f"the label {printable(repr(label), 60)} fits no kind. "
        f"It should be a submission without its reply; or {'; or '.join(forms)}"
    )


def _parsed(label: object) -> object:
    if isinstance(label, str) and label.lstrip().startswith("{"):
        try:
            return json.loads(label)
        except ValueError as error:
            raise InvalidSubmission(f"the label is not valid JSON: {error}") from None
    if label is None or label == "":
        raise InvalidSubmission("the sample has no label: set the trainer's label key to the spec's column")
    return label


def _own(label: object, kind: Kind, strictly: bool) -> object:
    """As in a row, a `reference` beside a spec is a model answer, and no concern of that kind's."""
    if not isinstance(label, Mapping):
        return label
    foreign = (_FIELDS if strictly else _ATTACHMENTS) - kind.submission.model_fields.keys()
    own = {name: value for name, value in _present(label).items() if name not in foreign}
    return {
        name if kind.aliases.get(name) in own else kind.aliases.get(name, name): own[name] for name in own
    }


def _empty_attachment(label: Mapping[str, Any], kind: Kind) -> Fields | None:
    fields = _present(label)
    named_forms = not fields and any(kind.read_label({name: ""}) for name in label if name != "kind")
    if kind.attachment and (kind.attachment in label or named_forms):
        return {kind.attachment: None, **fields}
    return None


def _present(fields: Mapping[str, Any]) -> Fields:
    """Data sets fill in None for the keys that only other rows have."""
    return {
        name: _present(value) if isinstance(value, Mapping) else value
        for name, value in fields.items()
        if value is not None
    }
