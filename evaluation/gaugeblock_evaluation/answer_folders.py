"""Answers that are kept one to a file."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from gaugeblock.limits import MAX_MODEL_TEXT_BYTES
from gaugeblock.text import printable, utf8
from gaugeblock_evaluation.jsonl import BadFile, Line
from gaugeblock_evaluation.pairing import Pairing
from gaugeblock_evaluation.path_patterns import PathPattern

FILE_COLUMN = "answer_file"
NOT_UTF8 = "is not UTF-8; save it as UTF-8"
_MOST_NAMED = 5


class AnswerFolder:
    """Listed once, since a model may still be writing to it. Raises BadFile."""

    def __init__(self, given: Path, pairing: Pairing | None = None) -> None:
        self.pattern = PathPattern(given, "{id}.py") if given.is_dir() else PathPattern.parse(given)
        self._pairing = pairing
        for name in pairing.names if pairing else ():
            if name not in self.pattern.names:
                raise BadFile(f"{self.pattern} has no {{{name}}} to pair its answers by")
        # A reference may be a program too, and lie among the answers to it.
        wanted = {files[0].resolve() for files in pairing.files.values()} if pairing else ()
        found = (match for match in self.pattern.matches() if match.path.resolve() not in wanted)
        # By task, so that a reference is prepared once, and a run that is stopped has treated models alike.
        self.files = sorted(found, key=lambda match: match.values.get("id", ""))
        if not self.files:
            example = f"; say where they are, as in '{given}/{{model}}/{{id}}/answer.py'" * given.is_dir()
            raise BadFile(f"no answer fits {self.pattern}{example}")

    def lines(self) -> Iterator[Line]:
        for number, (path, values) in enumerate(self.files, 1):
            task = {"task_id": values["id"]} if "id" in values else {}
            columns = {**task, **values, FILE_COLUMN: str(path.relative_to(self.pattern.root))}
            try:
                reply = read_reply(path)
            except (OSError, UnicodeDecodeError) as error:
                problem = f"cannot be read: {error.strerror}" if isinstance(error, OSError) else NOT_UTF8
                yield Line(number, utf8(columns[FILE_COLUMN]), columns, problem, "file")
            else:
                yield Line(number, utf8(reply), {**columns, "completion": reply}, None, "file")

    def gaps(self) -> Iterator[str]:
        """A file that was never written makes no row, so nothing else would tell of it."""
        if "id" not in self.pattern.names:
            return
        answered = defaultdict(set)
        for _, values in self.files:
            answered[values.get("model")].add(values["id"])
        tasks = set().union(*answered.values())
        by_id = self._pairing.files if self._pairing and self._pairing.names == ["id"] else ()
        if unasked := {name for (name,) in by_id} - tasks:
            yield f"No answer was found to {_listed(unasked)}"
        for model, ids in answered.items():
            if lacking := tasks - ids:
                yield f"{printable(str(model))} has no answer to {_listed(lacking)}"


def read_reply(path: Path) -> str:
    """No more of it than shows that it is too large."""
    with path.open(encoding="utf-8-sig") as text:
        return text.read(MAX_MODEL_TEXT_BYTES + 1)


def _listed(ids: set[str]) -> str:
    more = f" and {len(ids) - _MOST_NAMED:,} more" * (len(ids) > _MOST_NAMED)
    return f"{len(ids):,} task(s): {printable(', '.join(sorted(ids)[:_MOST_NAMED]))}{more}."
