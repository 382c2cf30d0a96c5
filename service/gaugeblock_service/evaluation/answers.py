"""From the rows that people keep to submissions."""

import contextlib
import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gaugeblock import InvalidSubmission, Reference, Result
from gaugeblock.submissions import KINDS, Labels, kind_of
from gaugeblock.text import printable
from gaugeblock_service.evaluation.jsonl import MAX_ANSWER_BYTES, BadFile, Line, read_lines
from gaugeblock_service.evaluation.references import ReferenceReader

# Here null is an empty reply. In any other column it is an empty cell.
_REPLIES = {"completion", "sender", "receiver", "code", "text"}
_RULES = ("scorer", "extraction", "reward")
_SHAPE_RULES = ("align", "threshold", "variable")
_OVERRIDDEN = {"cad": _RULES, "shape": ("reward", *_SHAPE_RULES)}


@dataclass(frozen=True)
class Choices:
    """What the command line says about CAD and shape rows."""

    overrides: dict[str, Any] = field(default_factory=dict)
    spec: str | None = None
    """For rows that name none."""
    reference: Reference | None = None
    """Likewise."""

    def for_kind(self, kind: str) -> dict[str, Any]:
        return {name: value for name, value in self.overrides.items() if name in _OVERRIDDEN.get(kind, ())}


@dataclass(frozen=True)
class Answer:
    row: int
    line: int
    size: int
    columns: dict[str, Any]
    submission: dict[str, Any]
    digest: str
    """Changes with the row's content and the rules that it is scored by, not with how it is spelled."""
    unscored: Result | None
    """Set where there is nothing to score."""


def count_answers(path: Path) -> int:
    """Raises BadFile where the file as a whole is something else."""
    count, readable, first = 0, False, None
    for line in _answer_lines(path):
        count, readable, first = count + 1, readable or not line.problem, first or line
    if not first:
        raise BadFile(f"{path} holds no answers")
    if not readable:
        raise BadFile(f"{path} should hold one JSON object a line, but line {first.number} {first.problem}")
    return count


def read_answers(path: Path, choices: Choices) -> Iterator[Answer]:
    references = ReferenceReader(path.parent)
    for row, line in enumerate(_answer_lines(path), 1):
        columns, read_before = line.fields, references.bytes_read
        submission, unscored = _interpret(line, choices)
        if "reference" in submission:
            try:
                submission["reference"] = references.read(submission["reference"])
            except InvalidSubmission as error:
                unscored = unscored or Result.unscored(submission, "invalid", str(error))
        content = line.raw.strip().hex() if line.problem else columns
        rules = [submission.get(name) for name in ("spec", *_RULES)] + list(shape_rules(submission).values())
        digest = hashlib.sha256(json.dumps([content, rules], sort_keys=True).encode()).hexdigest()[:16]
        size = len(line.raw) + references.bytes_read - read_before
        yield Answer(row, line.number, size, columns, submission, digest, unscored)


def shape_rules(submission: dict[str, Any]) -> dict[str, Any]:
    """What a shape row is scored by, or nothing for any other row."""
    if not isinstance(reference := submission.get("reference"), Reference):
        return {}
    return {"reference_digest": reference.digest[:16]} | {name: submission[name] for name in _SHAPE_RULES}


def _answer_lines(path: Path) -> Iterator[Line]:
    """A run file's `meta` line names the model of the rows below it, and an `end` line is no answer."""
    model = None
    with path.open("rb") as file:
        for line in read_lines(file, MAX_ANSWER_BYTES):
            if list(line.fields) == ["meta"] and isinstance(meta := line.fields["meta"], dict):
                model = meta.get("model")
                continue
            if model is not None and list(line.fields) == ["end"]:
                continue
            if model is not None and line.fields.get("model") is None:
                line.fields["model"] = model
            yield line


def _interpret(line: Line, choices: Choices) -> tuple[dict[str, Any], Result | None]:
    if line.problem:
        return {}, Result.unscored({}, "invalid", f"the line {line.problem}")
    given = {name: value for name, value in line.fields.items() if value is not None or name in _REPLIES}
    if "spec_id" in given:
        given.setdefault("spec", given["spec_id"])
    if failure := given.get("api_error"):
        given.setdefault("completion", None)
    if choices.spec and _fitting_kinds(given) in ([], ["shape"]):
        given.setdefault("spec", choices.spec)
    if choices.reference and not _fitting_kinds(given):
        given.setdefault("reference", choices.reference)
    if "kind" not in given and len(fitting := _fitting_kinds(given)) == 1:
        given["kind"] = fitting[0]

    kind = kind_of(given)
    submission = _labels(given) | (_fields(kind, given, choices) if kind else {})
    if failure:
        detail = printable(f"the model call failed: {failure}")
        return submission, Result.unscored(submission, "unavailable", detail)
    return submission, None if kind else Result.unscored(submission, "invalid", _no_kind(given))


def _fields(kind: str, given: dict[str, Any], choices: Choices) -> dict[str, Any]:
    known = KINDS[kind].model_fields
    fields = {name: value for name, value in given.items() if name in known.keys() - Labels.model_fields}
    if not _names_a_mode(fields.get("reward")):
        fields.pop("reward", None)
    defaults = {name: known[name].default for name in _RULES + _SHAPE_RULES if name in known}
    return defaults | fields | choices.for_kind(kind)


def _names_a_mode(reward: object) -> bool:
    """A row's `reward` is more often an earlier score, which a spreadsheet may have made text."""
    return isinstance(reward, str) and reward.strip().isalpha()


def _labels(given: dict[str, Any]) -> dict[str, Any]:
    """Labels that the service would refuse do not cost a row its score: they carry over as columns."""
    labels = {}
    for name in Labels.model_fields.keys() & given:
        value = str(given[name]) if name == "id" and isinstance(given[name], int) else given[name]
        with contextlib.suppress(ValidationError):
            labels[name] = getattr(Labels.model_validate({name: value}), name)
    return labels


def _needs(kind: str) -> list[str]:
    return [name for name, declared in KINDS[kind].model_fields.items() if declared.is_required()]


def _fitting_kinds(given: dict[str, Any]) -> list[str]:
    fitting = [kind for kind in KINDS if all(name in given for name in _needs(kind))]
    # Beside a spec or an original, a `reference` column is more likely a model answer than a shape.
    return [kind for kind in fitting if kind != "shape"] or fitting


def _no_kind(given: dict[str, Any]) -> str:
    if "kind" in given:
        return f"kind: should be one of {', '.join(map(repr, KINDS))}"
    if fitting := _fitting_kinds(given):
        return f"kind: is needed, since the fields fit {' and '.join(fitting)}"
    needs = "; ".join(f"{kind} needs {' and '.join(_needs(kind))}" for kind in KINDS)
    return f"the fields fit no kind ({needs}); found {printable(', '.join(given), 120) or 'none'}"
