"""The rows of a CSV file, with every cell as text."""

import contextlib
import csv
import itertools
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from gaugeblock_evaluation.jsonl import MAX_RESULT_BYTES, BadFile, Line
from gaugeblock_evaluation.tables.cells import column_name

_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 20


def rows(path: Path, known: Collection[str]) -> Iterator[Line]:
    """The header is the early line that names most `known` columns. A row's number is its first line's."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RESULT_BYTES))
    number = 1
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            start = list(itertools.islice(file, _LINES_ABOVE_HEADER))
            if not "".join(start).strip():
                return
            above, delimiter, names = _header(path, start, known)
            reader = csv.reader(itertools.chain(start[above + 1 :], file), delimiter=delimiter, strict=True)
            number = above + 2
            for cells in reader:
                # With one column, "" is how an empty cell differs from a blank line.
                if any(map(str.strip, cells)) or (len(names) == 1 and cells == [""]):
                    yield _row(number, names, cells)
                number = above + 2 + reader.line_num
    except UnicodeDecodeError:
        raise BadFile(f"{path} is not UTF-8; save it as CSV UTF-8") from None
    except csv.Error as error:
        # Past a stray quote, nothing tells where the next row starts.
        raise BadFile(f"{path}, line {number}: the row is not CSV ({error}); check its quotes") from None


def _header(path: Path, lines: list[str], known: Collection[str]) -> tuple[int, str, list[str]]:
    if "\0" in lines[0]:
        raise BadFile(f"{path} holds NUL bytes, as UTF-16 does; save it as CSV UTF-8")
    readings = []
    for (above, line), delimiter in itertools.product(enumerate(lines), _DELIMITERS):
        with contextlib.suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            readings.append((above, delimiter, [column_name(cell, known) for cell in cells]))
    above, delimiter, names = max(readings, key=lambda reading: len({*reading[2]} & {*known}))
    if not {*names} & {*known}:
        raise BadFile(f"{path} should start with a line that names its columns, such as {next(iter(known))}")
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise BadFile(f"{path} has two columns named {twice[0]!r}")
    return above, delimiter, [name or f"column_{place}" for place, name in enumerate(names, 1)]


def _row(number: int, names: list[str], cells: list[str]) -> Line:
    fields = dict(zip(names, cells, strict=False))
    if not any(map(str.strip, cells[len(names) :])):
        return Line(number, b"", fields)
    fields |= {f"column_{place}": cell for place, cell in enumerate(cells, 1) if place > len(names)}
    problem = (
        f"has {len(cells)} cells for {len(names)} columns; put quotes round a cell that holds a separator"
    )
    return Line(number, b"", fields, problem)
