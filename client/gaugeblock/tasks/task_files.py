"""Reading tasks back from the JSON Lines or Parquet that `gaugeblock tasks` writes."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gaugeblock.tasks.files import BadTasks, shown
from gaugeblock.text import printable

_ROLES = ("system", "user", "assistant")
_FORMAT = "a task file has one JSON object a line, as `gaugeblock tasks` writes it"


class FileTask(NamedTuple):
    id: str
    prompt: list[dict[str, Any]]
    """Chat messages, of which the last is the user's."""
    label: object
    """As the file has it. The files that it names are relative to `path`."""
    columns: dict[str, Any]
    """The rest of its row."""
    path: Path
    line: int

    @property
    def place(self) -> str:
        return f"{shown(self.path)}, {_unit(self.path)} {self.line}"

    def cell(self, column: str) -> str:
        """As text to compare. A data frame writes 1 as 1.0 once its column has an empty cell."""
        return str(self.columns.get(column, "")).strip().lower().removesuffix(".0")


def read_tasks(path: str | os.PathLike[str]) -> list[FileTask]:
    """Raises BadTasks at the first bad line, so that no run starts on a part of the file."""
    path = Path(path).expanduser()
    tasks: dict[str, FileTask] = {}
    for number, line in (_parquet_lines if is_parquet(path) else _lines)(path):
        try:
            task = _task(line, path, number, position=len(tasks) + 1)
        except ValueError as error:
            raise BadTasks(f"{shown(path)}, {_unit(path)} {number}: {error}") from None
        if (first := tasks.setdefault(task.id, task)) is not task:
            other = f"{_unit(path)} {first.line}"
            raise BadTasks(f"{task.place}: the id {printable(task.id, 80)!r} is also on {other}")
    if not tasks:
        raise BadTasks(f"{shown(path)} holds no tasks")
    return list(tasks.values())


def having(tasks: list[FileTask], column: str, values: Sequence[object]) -> list[FileTask]:
    """Raises BadTasks if there are none."""
    wanted = [str(value).strip().lower() for value in values]
    if chosen := [task for task in tasks if task.cell(column) in wanted]:
        return chosen
    raise BadTasks(f"{shown(tasks[0].path)} has no task left whose {column} is {' or '.join(wanted)}")


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


def _unit(path: Path) -> str:
    return "row" if is_parquet(path) else "line"


def _parquet_lines(path: Path) -> Iterator[tuple[int, str]]:
    """As JSON, so that both formats give the same task. A date or bytes in another column become text."""
    try:
        import pyarrow.parquet
    except ImportError:
        raise BadTasks(f"reading {shown(path)} needs pyarrow: install it, or export JSONL") from None
    try:
        with path.open("rb") as file:
            rows = pyarrow.parquet.ParquetFile(file).read().to_pylist()
    except (OSError, ValueError, pyarrow.ArrowException) as error:
        why = getattr(error, "strerror", None) or printable(str(error))
        raise BadTasks(f"cannot read {shown(path)}: {why}") from None
    return enumerate((json.dumps(row, default=str) for row in rows), 1)


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            # Files that were joined end to end each bring a byte-order mark.
            lines = (line.lstrip("\ufeff").strip() for line in file)
            yield from ((number, line) for number, line in enumerate(lines, 1) if line)
    except OSError as error:
        raise BadTasks(f"cannot read {shown(path)}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BadTasks(f"{shown(path)} is not UTF-8 text; {_FORMAT}") from None


def _task(line: str, path: Path, number: int, position: int) -> FileTask:
    try:
        row = json.loads(line, parse_constant=lambda _: None)  # data frames write NaN for an empty cell
    except (ValueError, RecursionError):
        raise ValueError(f"is not JSON; {_FORMAT}") from None
    if not isinstance(row, dict):
        raise ValueError(f"is not an object; {_FORMAT}")
    columns = {name: value for name, value in row.items() if value is not None}
    for needed in ("prompt", "label"):
        if needed not in row:
            raise ValueError(f"has no `{needed}`; its columns are {printable(', '.join(row), 120) or 'none'}")
        if not row[needed]:
            raise ValueError(f"`{needed}` is empty")
    name = str(columns.pop("id", "")).strip() or f"task-{position}"
    return FileTask(name, _messages(columns.pop("prompt")), columns.pop("label"), columns, path, number)


def _messages(prompt: object) -> list[dict[str, Any]]:
    if isinstance(prompt, str) and prompt.lstrip().startswith("[{"):
        try:
            prompt = json.loads(prompt)
        except (ValueError, RecursionError):
            raise ValueError("`prompt` looks like messages as text, but is not JSON") from None
    if isinstance(prompt, str):
        prompt = [{"role": "user", "content": prompt}]
    if not isinstance(prompt, list) or not all(isinstance(message, Mapping) for message in prompt):
        raise ValueError("`prompt` should be text, or a list of messages with `role` and `content`")
    messages = [
        {"role": _role(each.get("role")), "content": _content(each.get("content"))} for each in prompt
    ]
    if not messages or messages[-1]["role"] != "user" or not str(messages[-1]["content"]).strip():
        raise ValueError("`prompt` should end with a user's message that is not empty")
    return messages


def _role(given: object) -> str:
    if (role := str(given).strip().lower()) not in _ROLES:
        raise ValueError(
            f"a message's `role` should be {', '.join(_ROLES)}, not {printable(repr(given), 40)}"
        )
    return role


def _content(content: object) -> str | list[dict[str, Any]]:
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        parts = list(map(_part, content))
        # Files with pictures wrap all their text, which some servers refuse in a system message.
        return "\n".join(each["text"] for each in parts) if all("text" in each for each in parts) else parts
    raise ValueError("a message's `content` should be text, or a list of parts")


def _part(part: object) -> dict[str, Any]:
    """Without the nulls that data sets fill in for the keys of other parts."""
    match part:
        case {"type": "text", "text": str(text)}:
            return {"type": "text", "text": text}
        case {"type": "image_url", "image_url": str(url)}:
            return _part({"type": "image_url", "image_url": {"url": url}})
        case {"type": "image_url", "image_url": {"url": str(url)} as image}:
            if not url.startswith(("data:", "http://", "https://", "file://")):
                raise ValueError(f"an image should be a data: URL or a link, not {printable(url, 80)!r}")
            return {"type": "image_url", "image_url": {key: each for key, each in image.items() if each}}
    raise ValueError("a part of a message should have the type `text` or `image_url`, and that field")
