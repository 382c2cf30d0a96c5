"""The references of rows: given in the row, or in files that it names."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cachetools import LRUCache

from gaugeblock import InvalidSubmission, Reference
from gaugeblock.fields import read_reference
from gaugeblock.kinds.base import Fields, Kind
from gaugeblock.limits import KIB, MIB


class Origin(NamedTuple):
    """Where a row's files were found."""

    file: str | None = None
    """Its reference or requirements, as they were named."""
    flag: str | None = None
    """The flag that named it, if the row did not."""
    folder: Path | None = None
    """Where its relative names start, if it has any."""

    def folders_from(self, results: Path | None) -> list[str] | None:
        """The first holds if the results move together with their references, and the last if alone."""
        if self.folder is None:
            return None
        folder = self.folder.resolve()
        return [os.path.relpath(folder, results.resolve().parent), str(folder)] if results else [str(folder)]


class Attached(NamedTuple):
    submission: Fields
    origin: Origin
    error: InvalidSubmission | None = None


class ReferenceReader:
    """Names are relative to `folder`. A file that rows share is read once."""

    def __init__(self, folder: Path) -> None:
        self.bytes_read = 0
        self._folder = folder
        self._recent = LRUCache[tuple[Path, str], Reference](64 * MIB, lambda each: len(each.text) + KIB)

    def read(self, given: object, folder: Path | None = None) -> Reference:
        """Raises InvalidSubmission."""
        if not isinstance(given, str | Path):
            return read_reference(given)
        key = folder or self._folder, str(given)
        if key not in self._recent:
            self._recent[key] = read_reference(key[1], key[0])
            self.bytes_read += len(self._recent[key].text)
        return self._recent[key]

    def attach(self, kind: Kind, submission: Fields, folders: Sequence[Path]) -> Attached:
        """With its files read from the first of `folders` that has them."""
        failures = []
        for folder in [each for each in folders if each.is_dir()] or folders[:1]:
            if not (attached := self._attach(kind, submission, folder)).error:
                return attached
            failures.append(attached)
        return failures[0]

    def _attach(self, kind: Kind, submission: Fields, folder: Path) -> Attached:
        names = [file := _file_name(submission.get(kind.attachment or ""))]
        error = None

        def read(given: object) -> Reference:
            names.append(_file_name(given))
            return self.read(given, folder)

        try:
            submission = kind.map_references(kind.read_files(submission, folder), read)
        except InvalidSubmission as refusal:
            error = refusal
        return Attached(submission, Origin(file, None, folder if any(names) else None), error)


def _file_name(given: Any) -> str | None:
    """Text may also be JSON, or a program that was put in the wrong place."""
    name = str(given).strip() if isinstance(given, str | Path) else ""
    return name if name and "\n" not in name and not name.startswith(("{", "[")) else None
