"""The rows of a results file. Users keep these files, so every later release must read this format."""

import json
from pathlib import Path
from typing import Any

from gaugeblock import Result, __version__
from gaugeblock.drawings import drawing_in
from gaugeblock_evaluation.answers import Answer, recorded_rules
from gaugeblock_evaluation.jsonl import Line
from gaugeblock_evaluation.stamps import FORMAT, STAMP, Stamp

__all__ = ["FORMAT", "STAMP", "Stamp", "dump_row", "is_torn", "renumbered"]

_ROW_START = b'{"gaugeblock": {"format": '


def is_torn(line: Line) -> bool:
    """Whether this is the first part of a row that a run was stopped in the middle of writing."""
    unended = b"\n" not in line.raw and b"\r" not in line.raw
    return bool(line.problem) and unended and _ROW_START.startswith(line.raw[: len(_ROW_START)])


def dump_row(answer: Answer, result: Result, rows: int, out: Path | None = None) -> bytes:
    """`out` is the file that it is for, if that is known."""
    origin = answer.origin
    found = {"file": origin.file, "flag": origin.flag, "folders": origin.folders_from(out)}
    stamp = Stamp(row=answer.row, rows=rows, digest=answer.digest, version=__version__).model_copy(
        update=found
    )
    row: dict[str, Any] = {STAMP: stamp.model_dump(exclude_none=True), **result.model_dump()}
    # The name is kept from the input's column if it could be taken for this result's drawing.
    if "drawing" in answer.submission or drawing_in(answer.columns.get("drawing")):
        row["drawing"] = result.drawing
    if "extraction" in answer.submission:
        row["extraction"] = answer.submission["extraction"]
    row |= recorded_rules(answer.submission)
    for name, value in answer.columns.items():
        if name in row and name != "reward" and row[name] == value:
            continue
        if name in row:
            while name in row or name in answer.columns:
                name = f"input_{name}"
        row[name] = value
    if "spec" in answer.submission and row.get("spec") is None and row.get("spec_id") is None:
        row["spec"] = answer.submission["spec"]
    return _encoded(row)


def renumbered(raw: bytes, number: int, rows: int) -> bytes:
    """A stored row, for another place or a shorter file. It is left as it is where its stamp still holds."""
    row = json.loads(raw)
    if row[STAMP]["row"] == number and row[STAMP]["rows"] <= rows:
        return raw if raw.endswith(b"\n") else raw + b"\n"
    return _encoded(row | {STAMP: row[STAMP] | {"row": number, "rows": rows}})


def _encoded(row: dict[str, Any]) -> bytes:
    # ASCII, which carries even a lone surrogate and has no line break but the last.
    return json.dumps(row).encode() + b"\n"
