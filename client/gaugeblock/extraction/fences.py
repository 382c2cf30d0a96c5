"""Splitting Markdown, as models write it, into prose and fenced blocks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_PYTHON = {"", "python", "py", "python3", "py3", "ipython", "cadquery", "cq", "build123d"}
_RUN = re.compile(r"`{3,}+|~{3,}+")
# Indentation, the marks of a quotation, and a list's bullet or number.
_MARGIN = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)?")
_TAG = re.compile(r"[ \t{.]*+([\w+#-]*+)")
_BARE_TAG = re.compile(r"(?:[A-Za-z][\w+#-]*+)?[ \t]*+")
_ON_ONE_LINE = re.compile(r"(?:python3?|py)[ \t]++([^`]++)```", re.IGNORECASE)


class Block(NamedTuple):
    body: str
    tag: str = ""
    closed: bool = True

    @property
    def is_python(self) -> bool:
        return self.tag in _PYTHON


class _Opening(NamedTuple):
    fence: str
    tag: str
    margin: str


def pieces(text: str) -> Iterator[str | Block]:
    """In order. Prose comes as text."""
    opening, held = None, list[str]()
    for line in text.split("\n"):
        if opening and (at := _closing(line, opening)) is not None:
            yield _block([*held, line[:at]], opening)
            rest = line[at:].lstrip(opening.fence[0])
            # A model that starts again may leave its draft open.
            line = line[at:] if rest.strip().lower() in _PYTHON - {""} else rest
            opening, held = None, []
        if opening or not (run := _RUN.search(line)):
            held.append(line)
        elif whole := _ON_ONE_LINE.match(line, run.end()):
            yield from ("\n".join([*held, line[: run.start()]]), Block(whole[1], "python"))
            held = [line[whole.end() :]]
        elif found := _opening(line, run):
            yield "\n".join([*held, line[: found[0]]])
            opening, held = found[1], []
        else:
            held.append(line)
    yield _block(held, opening)._replace(closed=False) if opening else "\n".join(held)


def fenced(code: str) -> str:
    """So that `pieces` gives it back."""
    fence = "~" * (max(map(len, re.findall("~+", code)), default=0) + 3)
    return f"{fence}python\n{code}\n{fence}\n"


def _opening(line: str, run: re.Match[str]) -> tuple[int, _Opening] | None:
    before, info = line[: run.start()], line[run.end() :]
    if _MARGIN.fullmatch(before) and "`" not in info and "~~~" not in info:
        return 0, _Opening(run[0], _tag(info), before)
    # Within a line, a fence opens a block only before a bare tag, since prose may mention one.
    *_, run = _RUN.finditer(line)
    if _BARE_TAG.fullmatch(info := line[run.end() :]) and (info.strip() or run[0][0] == "`"):
        return run.start(), _Opening(run[0], _tag(info), "")
    return None


def _tag(info: str) -> str:
    return found[1].lower() if (found := _TAG.match(info)) else ""


def _closing(line: str, opening: _Opening) -> int | None:
    if len(line) < len(opening.fence) or (at := line.find(opening.fence)) < 0:
        return None
    before = line[:at]
    if not before.strip(" \t>"):
        return at
    quoted = before.count('"') % 2 or before.count("'") % 2 or "#" in before
    ends_the_line = line.rstrip().endswith(opening.fence)
    return at if opening.fence[0] == "`" and (ends_the_line or not quoted) else None


def _block(lines: list[str], opening: _Opening) -> Block:
    if quotes := opening.margin.count(">"):
        lines = [_unquoted(line, quotes) for line in lines]
    # A list's indentation is taken off only if all the code has it.
    width = len(opening.margin.rpartition(">")[2])
    if width and not any(line[:width].strip() for line in lines):
        lines = [line[width:] for line in lines]
    return Block("\n".join(lines).rstrip(), opening.tag)


def _unquoted(line: str, quotes: int) -> str:
    marks = line[: len(line) - len(line.lstrip(" \t>"))]
    return line[len(marks) - len(marks.split(">", quotes)[-1]) :]
