"""From the rows that people keep to submissions."""

import contextlib
import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from gaugeblock import InvalidSubmission, Reference, Result
from gaugeblock.errors import FieldError, InvalidFields
from gaugeblock.fields import Labels
from gaugeblock.kinds import registry
from gaugeblock.kinds.base import Kind
from gaugeblock.replies import Extraction
from gaugeblock.requirements import Requirement
from gaugeblock.text import printable
from gaugeblock.trainers.labels import read_label
from gaugeblock_evaluation.answer_folders import FILE_COLUMN, AnswerFolder
from gaugeblock_evaluation.columns import COLUMNS
from gaugeblock_evaluation.jsonl import MAX_ANSWER_BYTES, BadFile, Line
from gaugeblock_evaluation.pairing import Pairing
from gaugeblock_evaluation.references import Attached, Origin, ReferenceReader
from gaugeblock_evaluation.stamps import stamp_of
from gaugeblock_evaluation.tables import read_table

_KINDS = registry.KINDS.values()
# Here null is an empty reply. In any other column it is an empty cell.
_REPLIES = {name for kind in _KINDS for name in kind.replies}
_RULES = ("scorer", "extraction", "reward")


@dataclass(frozen=True)
class Choices:
    """What the command line says about rows."""

    overrides: dict[str, Any] = field(default_factory=dict)
    spec: str | None = None
    """For rows that name none."""
    reference: Reference | Pairing | None = None
    """Likewise."""
    kind: str | None = None
    """For every row that has its fields."""
    drawings: bool = False
    requirements: list[Requirement] | Pairing | None = None
    """For rows that have none."""
    relative_to: Path | None = None
    """Where the names in rows start, whatever the file says."""

    @property
    def defaults(self) -> dict[str, Any]:
        given = {"spec": self.spec, "reference": self.reference, "requirements": self.requirements}
        return {name: value for name, value in given.items() if value is not None}

    def for_kind(self, kind: str) -> dict[str, Any]:
        return {name: value for name, value in self.overrides.items() if name in registry.named(kind).options}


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
    unit: str = "line"
    """What `line` counts."""
    origin: Origin = field(default_factory=Origin)

    @property
    def task(self) -> str:
        """Its task's name, if it has one."""
        return str(
            next((self.columns[name] for name in ("task_id", "id") if self.columns.get(name) is not None), "")
        )

    @property
    def place(self) -> str:
        return str(self.columns[FILE_COLUMN]) if self.unit == "file" else f"{self.unit} {self.line}"


def count_answers(path: Path | AnswerFolder) -> int:
    """Raises BadFile where the file as a whole is something else."""
    if isinstance(path, AnswerFolder):
        return len(path.files)
    count, readable, first = 0, False, None
    for line in _answer_lines(path):
        count, readable, first = count + 1, readable or not line.problem, first or line
    if not first:
        raise BadFile(f"{path} holds no answers")
    if not readable:
        wanted = (
            "should hold one JSON object a line, but"
            if first.unit == "line" and not first.fields
            else "has no sound row:"
        )
        raise BadFile(f"{path} {wanted} {first.unit} {first.number} {first.problem}")
    return count


def read_answers(path: Path | AnswerFolder, choices: Choices) -> Iterator[Answer]:
    home, lines = (Path(), path.lines()) if isinstance(path, AnswerFolder) else (path, _answer_lines(path))
    references, real_folder = ReferenceReader(home.parent), home.resolve().parent
    for row, line in enumerate(lines, 1):
        columns, read_before, stamp = line.fields, references.bytes_read, stamp_of(line.fields)
        # A result remembers where its files were, and which of them a flag gave it.
        folders = [*(real_folder / each for each in (stamp and stamp.folders) or ()), home.parent]
        chosen = choices
        if stamp and stamp.flag and stamp.flag not in choices.defaults:
            chosen = replace(choices, **{stamp.flag: stamp.file})  # type: ignore[arg-type]
        submission, unscored = _interpret(line, chosen)
        submission, origin, error = _attached(submission, columns, chosen, references, folders)
        if error:
            unscored = unscored or Result.refused(submission, error)
        content = line.raw.strip().hex() if line.problem else columns
        digest = _digest(content, submission)
        size = len(line.raw) + references.bytes_read - read_before
        yield Answer(row, line.number, size, columns, submission, digest, unscored, line.unit, origin)


def _attached(
    submission: dict[str, Any],
    columns: dict[str, Any],
    choices: Choices,
    references: ReferenceReader,
    folders: list[Path],
) -> Attached:
    if not (kind := registry.find(submission.get("kind"))) or not (name := kind.attachment):
        return Attached(submission, Origin())
    by_flag = name in choices.defaults and columns.get(name) is None
    if isinstance(pairing := submission.get(name), Pairing):
        try:
            submission, folders = submission | {name: Path(pairing.file_for(columns))}, [Path()]
        except InvalidSubmission as error:
            return Attached(submission | {name: None}, Origin(), error)
    elif choices.relative_to:
        folders = [choices.relative_to]
    attached = references.attach(kind, submission, folders)
    if by_flag and attached.origin.file:
        return attached._replace(origin=attached.origin._replace(flag=name))
    return attached


def recorded_rules(submission: dict[str, Any]) -> dict[str, Any]:
    kind = registry.find(submission.get("kind"))
    return kind.recorded(submission) if kind else {}


def kind_for(row: dict[str, Any], choices: Choices) -> Kind:
    """Raises InvalidFields."""
    if (chosen := registry.find(choices.kind)) and chosen.fits(row):
        return chosen
    if "kind" in row:
        return registry.named(row["kind"])
    if len(fitting := _fitting_kinds(row)) == 1:
        return fitting[0]
    if fitting:
        names = " and ".join(kind.name for kind in fitting)
        raise InvalidFields(FieldError("kind", f"is needed, since the fields fit {names}"))
    needs = "; ".join(f"{kind.name} needs {' and '.join(kind.needs)}" for kind in _KINDS)
    found = printable(", ".join(row), 120) or "none"
    raise InvalidFields(FieldError("", f"the fields fit no kind ({needs}); found {found}"))


def _digest(content: object, submission: dict[str, Any]) -> str:
    chosen = {name: submission.get(name) for name in ("spec", *_RULES)}
    # These kinds gained the field later, and their earlier results must still resume.
    if (kind := registry.find(submission.get("kind"))) and kind.attachment:
        default = getattr(kind.submission.model_fields.get("extraction"), "default", None)
        chosen["extraction"] = None if chosen["extraction"] == default else chosen["extraction"]
    rules = [*chosen.values(), *recorded_rules(submission).values(), *["drawing"] * ("drawing" in submission)]
    return hashlib.sha256(json.dumps([content, rules], sort_keys=True).encode()).hexdigest()[:16]


def _answer_lines(path: Path) -> Iterator[Line]:
    """A run file's `meta` line names the model of the rows below it, and an `end` line is no answer."""
    model = None
    for line in read_table(path, COLUMNS, MAX_ANSWER_BYTES):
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
        return {}, Result.refused({}, InvalidSubmission(f"the {line.unit} {line.problem}"))
    given = _given(line.fields, choices)
    submission, unscored = _labels(given), None
    try:
        submission |= _as_labelled(given, choices) or _fields(kind_for(given, choices), given, choices)
    except InvalidSubmission as error:
        unscored = Result.refused(submission, error)
    if failure := given.get("api_error"):
        unscored = Result.unscored(submission, "unavailable", printable(f"the model call failed: {failure}"))
    return submission, unscored


def _given(columns: dict[str, Any], choices: Choices) -> dict[str, Any]:
    given = {name: value for name, value in columns.items() if value is not None or name in _REPLIES}
    for alias, name in (entry for kind in _KINDS for entry in kind.aliases.items()):
        if alias in given:
            given.setdefault(name, given[alias])
    if given.get("api_error"):
        given.setdefault("completion", None)
    # A flag must not make a row ambiguous.
    if "kind" in given or len(_fitting_kinds(choices.defaults | given)) == 1:
        return choices.defaults | given
    return given


def _as_labelled(given: dict[str, Any], choices: Choices) -> dict[str, Any] | None:
    """For a task's row with a reply added. Its other columns, such as `text`, describe the task."""
    if not {"label", "completion"} <= given.keys() or _fitting_kinds(given):
        return None
    stated = registry.find(given.get("kind"))
    kind, fields = read_label(given["label"], registry.find(choices.kind) or stated)
    unknown = {name: value for name, value in fields.items() if name not in kind.submission.model_fields}
    receiver = given["receiver"] or "" if "receiver" in given else None
    return _fields(kind, fields | kind.reply_fields(given["completion"], receiver), choices) | unknown


def _fields(kind: Kind, given: dict[str, Any], choices: Choices) -> dict[str, Any]:
    known = kind.submission.model_fields
    fields = {name: value for name, value in given.items() if name in known.keys() - Labels.model_fields}
    if not _names_a_mode(fields.get("reward")):
        fields.pop("reward", None)
    # Data sets have columns of these names too, such as a language of "python" or "en".
    if (language := str(fields.pop("language", "")).strip().lower()) in ("cadquery", "build123d"):
        fields["language"] = language
    if kind.attachment and fields.get("extraction") not in get_args(Extraction):
        fields.pop("extraction", None)
    fields.pop("drawing", None)  # a column of that name is the data set's own, and is only carried over
    if choices.drawings and kind.drawable:
        fields["drawing"] = True
    defaults = {name: known[name].default for name in (*_RULES, *kind.options) if name in known}
    return defaults | fields | choices.for_kind(kind.name) | {"kind": kind.name}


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


def _fitting_kinds(given: dict[str, Any]) -> list[Kind]:
    fitting = [kind for kind in _KINDS if kind.fits(given)]
    return fitting[:1] + [kind for kind in fitting[1:] if not kind.yields]
