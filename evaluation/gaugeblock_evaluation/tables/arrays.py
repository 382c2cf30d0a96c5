"""The rows of a JSON array."""

import json
import re
from pathlib import Path

from gaugeblock.limits import KIB
from gaugeblock_evaluation.jsonl import BadFile, Line, loads

_START = re.compile(rb"(\xef\xbb\xbf)?\s*\[\s*[{\]]")


def rows(path: Path) -> list[Line] | None:
    """None if the file is not one array, since JSON Lines are often saved as .json."""
    with path.open("rb") as file:
        if not _START.match(file.read(KIB)):
            return None
    try:
        items = loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise BadFile(f"{path} is not UTF-8; save it as UTF-8") from None
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and "\n" not in error.doc[: error.pos].strip():
            return None
        where = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
        raise BadFile(f"{path} is not a whole JSON array ({where})") from None
    except (ValueError, RecursionError):
        raise BadFile(f"{path} nests too deeply or holds too long a number") from None
    return [
        Line(number, b"", item, unit="row")
        if isinstance(item, dict)
        else Line(number, b"", {}, "is not a JSON object", "row")
        for number, item in enumerate(items, 1)
    ]
