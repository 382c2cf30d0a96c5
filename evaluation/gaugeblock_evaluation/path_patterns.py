"""Paths with placeholders, such as `runs/{model}/{id}/answer.py`."""

import glob
import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from gaugeblock_evaluation.jsonl import BadFile

_PLACEHOLDER = r"\{\s*(?P<name>[^\W\d]\w*)\s*(?P<digits>:d)?\}"
_WILD = re.compile(rf"{_PLACEHOLDER}|(?P<suffix>\.\*$)|\*+")


class Match(NamedTuple):
    path: Path
    values: dict[str, str]


def is_pattern(path: Path) -> bool:
    """A file may really have braces in its name."""
    return bool(re.search(r"[{*]", str(path))) and not os.path.lexists(path)


class PathPattern:
    """`{name}` and `*` stand for part of one name, `{name:d}` for digits, and a last `.*` for a suffix."""

    def __init__(self, root: Path, rest: str) -> None:
        """Only `rest` is read for placeholders. Raises BadFile."""
        self.root, self._rest = root, rest
        if re.search("[{}]", _WILD.sub("", rest)):
            raise BadFile(f"{self} has a brace that is no placeholder, such as {{id}} or {{sample:d}}")
        self.names = list(dict.fromkeys(_name(each) for each in _WILD.finditer(rest) if each["name"]))

    @classmethod
    def parse(cls, path: Path) -> "PathPattern":
        # Patterns are typed in quotes, where a shell leaves ~ alone.
        parts = Path(os.path.expanduser(path)).parts  # noqa: PTH111
        fixed = next(count for count in range(len(parts)) if is_pattern(Path(*parts[: count + 1])))
        return cls(Path(*parts[:fixed]), "/".join(parts[fixed:]))

    def __str__(self) -> str:
        return str(self.root / self._rest)

    def filled(self, values: Mapping[str, str]) -> Path:
        return self.root / _WILD.sub(
            lambda each: values[_name(each)] if each["name"] else each[0], self._rest
        )

    def matches(self) -> Iterator[Match]:
        """Of files that are not hidden, in order. Raises BadFile where a name can be read in two ways."""
        greedy, lazy = self._regex(""), self._regex("?")
        wildcards = _WILD.sub("*", self._rest).replace("[", "[[]").replace("?", "[?]")
        for found in sorted(glob.glob(wildcards, root_dir=self.root)):  # noqa: PTH207
            name, path = normal(found), self.root / found
            if path.is_dir() or not ((one := greedy.fullmatch(name)) and (other := lazy.fullmatch(name))):
                continue
            if doubtful := next((each for each in self.names if one[each] != other[each]), None):
                raise BadFile(
                    f"{path} fits {self} in two ways: its {doubtful} may be {one[doubtful]!r} or "
                    f"{other[doubtful]!r}. Write a placeholder of digits as {{name:d}}, or use folders."
                )
            yield Match(path, one.groupdict())

    def _regex(self, laziness: str) -> re.Pattern[str]:
        rest, pieces, seen, end = normal(self._rest), [], set(), 0
        for each in _WILD.finditer(rest):
            pieces.append(re.escape(rest[end : each.start()]))
            end = each.end()
            if not each["name"]:
                pieces.append(r"\.[^./]+" if each["suffix"] else f"[^/]*{laziness}")
            elif (name := _name(each)) in seen:
                pieces.append(f"(?P={name})")
            else:
                seen.add(name)
                digits = "(?<![0-9])[0-9]+(?![0-9])"
                pieces.append(f"(?P<{name}>{digits if each['digits'] else f'[^/]+{laziness}'})")
        return re.compile("".join(pieces) + re.escape(rest[end:]))


def normal(name: str) -> str:
    """macOS spells accents in another way than a keyboard does."""
    return unicodedata.normalize("NFC", name)


def _name(placeholder: re.Match[str]) -> str:
    return placeholder["name"].lower()
