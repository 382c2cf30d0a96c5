"""A results file that a run can be stopped in and started again."""

import contextlib
import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Self

from pydantic import ValidationError

from gaugeblock import Result
from gaugeblock_evaluation.answers import Answer
from gaugeblock_evaluation.jsonl import MAX_RESULT_BYTES, BadFile, Line, read_lines
from gaugeblock_evaluation.rows import STAMP, Stamp, is_torn

_WAY_OUT = "Choose another --out, or pass --overwrite to start again."


class ResultsFile:
    """Holds a lock on the file, since two runs appending to it would double its rows."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._closing = contextlib.ExitStack()
        self._file: IO[bytes]

    def __enter__(self) -> Self:
        self._file = self._locked(self._path)
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def clear(self) -> None:
        self._file.truncate(0)

    def kept(self, answers: Iterator[Answer]) -> Iterator[tuple[Answer, Result | None]]:
        """Each stored row's answer and result, or None for an unscored row whose input has been mended.

        Raises BadFile, having changed nothing, if the file is anything else than these answers' results.
        """
        for line in self._lines():
            if is_torn(line):
                self._file.truncate(self._file.tell() - len(line.raw))
                return
            try:
                stamp, result = (
                    Stamp.model_validate(line.fields.get(STAMP)),
                    Result.model_validate(line.fields),
                )
            except ValidationError:
                raise BadFile(
                    f"{self._path} exists, and its line {line.number} is no result. {_WAY_OUT}"
                ) from None
            if (answer := next(answers, None)) is None:
                raise BadFile(f"{self._path} has more rows than the input. {_WAY_OUT}")
            if stamp.digest != answer.digest and result.status == "scored":
                raise BadFile(
                    f"the input or the options changed: {answer.place} is not what line {line.number} "
                    f"of {self._path} was scored from. {_WAY_OUT}"
                )
            if not line.raw.endswith(b"\n"):
                self.append(b"\n")
            yield answer, result if stamp.digest == answer.digest else None

    def replace(self, numbers: set[int], rows: Iterable[bytes]) -> None:
        """Put `rows` in the places `numbers`, counted from 1: all of them, or none."""
        target, fresh = self._path.resolve(), iter(rows)
        with tempfile.TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            file = self._locked(draft)
            for number, line in enumerate(self._lines(), 1):
                file.write(next(fresh) if number in numbers else line.raw)
            file.flush()
            os.fsync(file.fileno())
            shutil.copymode(target, draft)
            draft.replace(target)
        self._file = file

    def append(self, row: bytes) -> None:
        self._file.write(row)
        self._file.flush()

    def _lines(self) -> Iterator[Line]:
        self._file.seek(0)
        return read_lines(self._file, MAX_RESULT_BYTES)

    def _locked(self, path: Path) -> IO[bytes]:
        file = self._closing.enter_context(path.open("a+b"))
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._closing.close()
            raise BadFile(f"another run is writing {path}") from None
        return file
