"""Finding parts in a table that lists them."""

import dataclasses
import os
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gaugeblock import InvalidSubmission, Reference
from gaugeblock.errors import InvalidFields
from gaugeblock.fields import field_errors, read_reference
from gaugeblock.references import form_of
from gaugeblock.tasks.cad_tasks import TaskSplit
from gaugeblock.tasks.files import BadTasks, read_prompt, shown
from gaugeblock_evaluation.columns import COLUMNS
from gaugeblock_evaluation.jsonl import MAX_ANSWER_BYTES
from gaugeblock_evaluation.own_parts import pictures
from gaugeblock_evaluation.own_parts.drafts import Draft, Found, Remark
from gaugeblock_evaluation.own_parts.folders import PROMPTS
from gaugeblock_evaluation.tables import cells, read_table

_OPTIONS = ("kind", "align", "tolerance", "threshold")
_ALIASES = {"file": "reference", "image": "picture"}
_COLUMNS: dict[str, cells.Reader] = {
    **{name: COLUMNS[name] for name in ("reference", "id", *_OPTIONS)},
    **dict.fromkeys(("file", "picture", "image", "split"), cells.word),
    **dict.fromkeys(("prompt", "code", "solution"), cells.verbatim),
    "level": cells.number,
}


class _Entry(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    id: str | None = None
    reference: Any = None
    code: str | None = None
    prompt: str | None = None
    picture: Any = None
    solution: str | None = None
    split: TaskSplit | None = None
    level: int | None = Field(default=None, ge=0, lt=2**31)


def read_index(path: Path) -> Found:
    """Raises BadFile."""
    found, named, derived = Found(files={path}), dict[str, str](), Counter[str]()
    for line in read_table(path, _COLUMNS, MAX_ANSWER_BYTES):
        place = f"{line.unit} {line.number}"
        try:
            if line.problem:
                raise BadTasks(f"the {line.unit} {line.problem}")
            entry = _entry(line.fields)
            draft = _Reader(path.parent, found.files).draft(entry, place)
            if not entry.id:
                # One part may have several prompts.
                derived[draft.id] += 1
                draft = dataclasses.replace(
                    draft, id=draft.id + f"#{derived[draft.id]}" * (derived[draft.id] > 1)
                )
            if named.setdefault(draft.id, place) != place:
                raise BadTasks(f"its id {draft.id[:80]!r} is also that of {named[draft.id]}")
            found.drafts.append(draft)
        except (BadTasks, InvalidSubmission) as error:
            found.left_out.append(Remark(place, str(error)))
    return found


def _entry(fields: dict[str, Any]) -> _Entry:
    given = {
        name: value
        for name, value in fields.items()
        if value is not None and not (name in _COLUMNS and isinstance(value, str) and not value.strip())
    }
    for alias, name in _ALIASES.items():
        if alias in given and name not in given and not (name == "reference" and "code" in given):
            given[name] = given.pop(alias)
    if isinstance(split := given.get("split"), str):
        given["split"] = split.strip().lower()
    try:
        return _Entry.model_validate(given)
    except ValidationError as error:
        raise InvalidFields(*field_errors(error)) from None


@dataclasses.dataclass
class _Reader:
    folder: Path
    files: set[Path]

    def draft(self, entry: _Entry, place: str) -> Draft:
        others = dict(entry.model_extra or {})
        given = entry.reference
        if given is None and entry.code is None:
            raise BadTasks(
                f"it has no reference or code; its other columns are {', '.join(others)[:120] or 'none'}"
            )
        name = given.strip().replace("\\", "/") if isinstance(given, str) and _is_name(given) else None
        file = self._file(name) if name else None
        reference = self._program(entry.code or "") if given is None else read_reference(file or given)
        prompt, picture = self._prompt(entry.prompt, file), self._picture(entry.picture, file)
        if not prompt and not picture:
            raise BadTasks("it has no prompt or picture")
        solution = entry.solution or entry.code
        return Draft(
            id=entry.id or (str(PurePosixPath(name).with_suffix("")) if name else reference.digest[:12]),
            place=f"{place} ({name})" if name else place,
            reference=reference,
            file=file,
            prompt=prompt,
            picture=picture,
            solution=self._program(solution).code if solution else reference.code,
            split=entry.split,
            level=entry.level,
            options={option: others.pop(option) for option in _OPTIONS if option in others},
            columns=others,
        )

    def _program(self, given: str) -> Reference:
        named = "\n" not in given.strip() and "=" not in given and form_of(given.strip()) == "code"
        return read_reference(self._file(given) if named else {"code": given})

    def _prompt(self, given: str | None, part: Path | None) -> str | None:
        if given is None:
            file = self._beside(part, PROMPTS)
            return read_prompt(file) if file else None
        name = given.strip()
        # A sentence may end in a file's name too.
        if name.lower().endswith(PROMPTS) and (len(name.split()) == 1 or _exists(self._file(name))):
            return read_prompt(self._file(name))
        return read_prompt(given.replace("\r\n", "\n"))

    def _picture(self, given: object, part: Path | None) -> str | None:
        if isinstance(given, dict):  # as Hugging Face keeps one
            if isinstance(content := given.get("bytes"), str):
                return pictures.from_base64(content)
            given = given.get("path")
        if given is None:
            file = self._beside(part, pictures.SUFFIXES)
            return pictures.from_file(file) if file else None
        if isinstance(given, cells.Binary):
            return pictures.from_base64(given)
        if not isinstance(given, str) or "://" in given[:10]:
            raise BadTasks("the picture should be a file's name or a data URL; nothing is downloaded")
        if given.startswith("data:"):
            return pictures.from_base64(given.partition(",")[2])
        return pictures.from_file(self._file(given))

    def _beside(self, part: Path | None, suffixes: tuple[str, ...]) -> Path | None:
        spellings = (each for suffix in suffixes for each in (suffix, suffix.upper()))
        file = next(filter(_exists, map(part.with_suffix, spellings)), None) if part else None
        self.files.update([file] if file else [])
        return file

    def _file(self, name: str) -> Path:
        if "\0" in name:
            raise BadTasks(f"{shown(Path(name))!r} holds a NUL, so it names no file")
        file = self.folder / os.path.expanduser(name.strip().replace("\\", "/"))  # noqa: PTH111
        self.files.add(file)
        return file


def _is_name(reference: str) -> bool:
    return not reference.lstrip().startswith("{") and bool(form_of(reference.strip()))


def _exists(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113  Path's own raises on a name that is too long
