"""Finding the reference or requirements that a flag gives each answer."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gaugeblock.errors import FieldError, InvalidFields
from gaugeblock.text import printable
from gaugeblock_evaluation.jsonl import BadFile
from gaugeblock_evaluation.path_patterns import PathPattern, is_pattern, normal

# Where one id has several files, the earliest counts: a reference's most exact form.
_SUFFIXES = {
    "reference": (".step", ".stp", ".py", ".stl"),
    "requirements": (".yaml", ".yml", ".json", ".toml"),
}

Key = tuple[str, ...]


def names_several(path: Path) -> bool:
    return is_pattern(path) or path.is_dir()


class Pairing:
    """`given` is one file for all, a pattern, or a folder of files that are named by id. Raises BadFile."""

    def __init__(self, field: str, given: Path) -> None:
        self.field, self.names = field, list[str]()
        self.files: dict[Key, list[Path]] = {(): [given]}
        """By the values of the placeholders."""
        if names_several(given):
            self._pattern = PathPattern(given, "{id}.*") if given.is_dir() else PathPattern.parse(given)
            self.names, self.files = self._pattern.names, self._index()

    def key(self, columns: Mapping[str, Any]) -> Key:
        """Raises InvalidFields."""
        for name in self.names:
            if not isinstance(columns.get(name), str | int | float):
                raise InvalidFields(FieldError(name, f"is needed, since --{self.field} is found by it"))
        return tuple(_text(columns[name]) for name in self.names)

    def file_for(self, columns: Mapping[str, Any]) -> str:
        """Where there is none, the name that it should have had. Raises InvalidFields."""
        if not (files := self.files.get(key := self.key(columns))):
            missing = str(self._pattern.filled(dict(zip(self.names, key, strict=True))))
            usual = next(iter(self.files.values()))[0].suffix
            return missing.removesuffix(".*") + usual if missing.endswith(".*") else missing
        if len(files) > 1 and self._rank(files[0]) == self._rank(files[1]):
            raise InvalidFields(FieldError(self.field, printable(f"may be {files[0]} or {files[1]}")))
        return str(files[0])

    def _index(self) -> dict[Key, list[Path]]:
        suffixes, found = _SUFFIXES[self.field], defaultdict(list)
        for path, values in self._pattern.matches():
            if path.suffix.lower() in suffixes:
                found[tuple(values[name].strip() for name in self._pattern.names)].append(path)
        if not found:
            raise BadFile(f"no {', '.join(suffixes[:-1])} or {suffixes[-1]} file fits {self._pattern}")
        return {key: sorted(files, key=self._rank) for key, files in found.items()}

    def _rank(self, path: Path) -> int:
        return _SUFFIXES[self.field].index(path.suffix.lower())


def _text(value: str | float) -> str:
    """A data frame makes 7.0 of 7 in a column that has gaps."""
    return normal(value.strip()) if isinstance(value, str) else str(value).removesuffix(".0")
