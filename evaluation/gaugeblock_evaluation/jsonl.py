"""Reading JSON Lines, one bounded line at a time."""

import json
import math
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from gaugeblock import GaugeblockError
from gaugeblock.limits import MIB

MAX_ANSWER_BYTES = 32 * MIB
# A stored row repeats its answer in ASCII, where one byte can take six.
MAX_RESULT_BYTES = 7 * MAX_ANSWER_BYTES


class BadFile(GaugeblockError):
    pass


class Line(NamedTuple):
    number: int
    raw: bytes
    fields: dict[str, Any]
    problem: str | None = None
    unit: str = "line"
    """What `number` counts."""


def read_lines(file: IO[bytes], limit: int) -> Iterator[Line]:
    """Every line that is not blank. One that holds no JSON object has a `problem`."""
    for number, raw in enumerate(iter(lambda: file.readline(limit + 1), b""), 1):
        if len(raw) > limit:
            while raw and not raw.endswith(b"\n"):
                raw = file.readline(MIB)
            yield Line(number, b"\n", {}, f"is over {limit // MIB} MiB")
        elif line := _parse(number, raw):
            yield line


def loads(text: str) -> Any:
    return json.loads(text, parse_float=_finite, parse_constant=_finite)


def _parse(number: int, raw: bytes) -> Line | None:
    try:
        if not (text := raw.decode("utf-8-sig").strip()):
            return None
        fields = loads(text)
    except UnicodeDecodeError:
        problem = "is not UTF-8; save the file as UTF-8"
    except json.JSONDecodeError as error:
        problem = f"is not JSON ({error.msg.removesuffix(' at')} at column {error.pos + 1})"
    except (ValueError, RecursionError):
        problem = "nests too deeply or holds too long a number"
    else:
        if isinstance(fields, dict):
            return Line(number, raw, fields)
        problem = "is not a JSON object"
    return Line(number, raw, {}, problem)


def _finite(text: str) -> float | None:
    """Data frames write NaN for an empty cell, and JSON cannot carry it on."""
    return number if math.isfinite(number := float(text)) else None
