"""A results file that a run can be stopped in and started again."""

import contextlib
import fcntl
import os
import shutil
import tempfile
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple, Self

from pydantic import ValidationError

from gaugeblock import Result
from gaugeblock.text import printable
from gaugeblock_evaluation.answers import Answer
from gaugeblock_evaluation.jsonl import MAX_RESULT_BYTES, BadFile, loads, read_lines
from gaugeblock_evaluation.rows import STAMP, Stamp, is_torn, renumbered

_WAY_OUT = "Choose another --out, or pass --overwrite to start again."


class _Stored(NamedTuple):
    """A row of the file, less its text."""

    line: int
    start: int
    end: int
    stamp: Stamp
    scored: bool
    bad_reference: bool
    reference: str | None


class ResultsFile:
    """Holds a lock on the file, since two runs appending to it would double its rows."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._closing = contextlib.ExitStack()
        self._file: IO[bytes]
        self._places: dict[int, _Stored] | None = None
        """The stored rows that `kept` found a use for, by their answers' places in the input."""

    def __enter__(self) -> Self:
        self._file = self._locked(self._path)
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def clear(self) -> None:
        self._file.truncate(0)

    def kept(self, answers: Iterator[Answer]) -> Iterator[tuple[Answer, Result | None]]:
        """Answers with their stored results, or None, until no stored row is left over.

        Rows are known by their content, so the input may have gained, moved or mended any, and lost those
        that were not scored. Raises BadFile, having changed nothing, if it has lost one that was.
        """
        stored, self._places = self._stored(), {}
        waiting = defaultdict[str, deque[_Stored]](deque)
        for each in stored:
            waiting[each.stamp.digest].append(each)
        while len(self._places) < len(stored) and (answer := next(answers, None)):
            if same := waiting.get(answer.digest):
                self._places[answer.row] = same.popleft()
                yield (
                    answer,
                    Result.model_validate(loads(self._raw(self._places[answer.row]).decode("utf-8-sig"))),
                )
            else:
                yield answer, None
        # A reference near a limit may have served some answers before it failed others.
        dropped = {each.reference for each in stored if each.bad_reference} - {None}
        lost = [each for same in waiting.values() for each in same if each.scored]
        if lost := [each for each in lost if each.reference not in dropped]:
            raise BadFile(self._changed(lost))

    def replace(self, numbers: set[int], rows: Iterable[bytes], total: int | None = None) -> None:
        """Put `rows` in the places `numbers`, counted from 1, and the kept rows in the others.

        `total` counts the rows that the file will have once the rest are appended.
        """
        places = dict(enumerate(self._stored(), 1)) if self._places is None else self._places
        places = {number: each for number, each in sorted(places.items()) if number not in numbers}
        total = total or len(places) + len(numbers)
        self._arrange(list(places.values()), total)
        if numbers:
            # At the end for now, so that a run that is stopped loses none of them.
            for count, row in enumerate(rows, len(places) + 1):
                self.append(renumbered(row, count, total))
            by_place = dict(zip([*places, *sorted(numbers)], self._stored(), strict=True))
            self._arrange([by_place[number] for number in sorted(by_place)], total)
        self._places = None

    def append(self, row: bytes) -> None:
        self._file.write(row)
        self._file.flush()

    def _stored(self) -> list[_Stored]:
        """All but a row that a run was stopped in. Raises BadFile if the file holds anything else."""
        self._file.seek(0)
        stored = []
        for line in read_lines(self._file, MAX_RESULT_BYTES):
            if is_torn(line):
                break
            try:
                stamp, result = (
                    Stamp.model_validate(line.fields.get(STAMP)),
                    Result.model_validate(line.fields),
                )
            except ValidationError:
                raise BadFile(
                    f"{self._path} exists, and its line {line.number} is no result. {_WAY_OUT}"
                ) from None
            digests = (line.fields.get(f"{name}_digest") for name in ("reference", "requirements"))
            reference, end = next(filter(None, digests), None), self._file.tell()
            facts = result.status == "scored", result.bad_reference, reference and str(reference)
            stored.append(_Stored(line.number, end - len(line.raw), end, stamp, *facts))
        return stored

    def _raw(self, row: _Stored) -> bytes:
        self._file.seek(row.start)
        return self._file.read(row.end - row.start)

    def _arrange(self, rows: list[_Stored], total: int) -> None:
        """Leave these rows alone in the file, in this order. A stop leaves it as it was."""
        in_place = all(
            each.line == each.stamp.row == number and each.stamp.rows <= total
            for number, each in enumerate(rows, 1)
        )
        if in_place:
            self._file.truncate(rows[-1].end if rows else 0)
            if rows and not self._raw(rows[-1]).endswith(b"\n"):
                self.append(b"\n")
            return
        target = self._path.resolve()
        with tempfile.TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            file = self._locked(draft)
            file.writelines(renumbered(self._raw(each), number, total) for number, each in enumerate(rows, 1))
            file.flush()
            os.fsync(file.fileno())
            shutil.copymode(target, draft)
            draft.replace(target)
        self._file = file

    def _changed(self, lost: list[_Stored]) -> str:
        first = min(lost, key=lambda each: each.line)
        columns = loads(self._raw(first).decode("utf-8-sig"))
        marks = [f"{name} {columns[name]}" for name in ("model", "id") if columns.get(name) is not None]
        named = f" ({printable(', '.join(marks))})" * bool(marks)
        return (
            f"the input or the options changed: {len(lost):,} row(s) of {self._path} were scored from what "
            f"is no longer there, the first on line {first.line}{named}. {_WAY_OUT}"
        )

    def _locked(self, path: Path) -> IO[bytes]:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = self._closing.enter_context(path.open("a+b"))
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._closing.close()
            raise BadFile(f"another run is writing {path}") from None
        return file
