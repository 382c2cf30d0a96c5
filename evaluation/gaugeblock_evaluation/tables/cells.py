"""From the text of a cell to the value that it stands for. Only known columns are read, so 007 stays 007."""

import ast
import base64
import contextlib
import json
import math
import re
import warnings
from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeAlias

from gaugeblock_evaluation.jsonl import Line, loads

Reader: TypeAlias = Callable[[str], object]
"""Returns ABSENT for an empty cell. Raises ValueError."""

ABSENT = object()
_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n"}
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_MESSAGES = re.compile(r"""\s*\[\s*\{\s*(?=["']).*?["'](role|content)["']\s*:""", re.DOTALL)
# Not 1,234, which may be over a thousand.
_DECIMAL_COMMA = re.compile(r"0,\d+|\d+,(\d{1,2}|\d{4,})")


class Binary(str):
    """A binary cell, in base64."""


def column_name(given: str, known: Collection[str]) -> str:
    """`Spec ID` is `spec_id`. Other columns keep their spelling."""
    plain = re.sub(r"[\s-]+", "_", given.strip().lower())
    return plain if plain in known else given.strip()


def read(row: Line, columns: Mapping[str, Reader]) -> Line:
    fields, problem = {}, row.problem
    for name, value in row.fields.items():
        reader = columns.get(name, verbatim)
        try:
            if isinstance(value, Binary) and reader in (reply, bare_reply):
                value = base64.b64decode(value).decode()
            if value is None or isinstance(value, str):
                value = reader(value or "")
        except ValueError as error:
            problem = problem or f"has a {name} that cannot be read: {error}"
        if value is not ABSENT:
            fields[name] = value
    return row._replace(fields=fields, problem=problem)


def verbatim(text: str) -> object:
    return text or ABSENT


def trimmed(text: str) -> object:
    return text.strip() or ABSENT


def word(text: str) -> object:
    """R, SQL and data frames each have their own word for an empty cell."""
    return ABSENT if text.strip().lower() in _MISSING else text.strip()


def number(text: str) -> object:
    """What is not a number stays text, for the field's own check to name."""
    if _DECIMAL_COMMA.fullmatch(text.strip()):
        text = text.replace(",", ".")
    with contextlib.suppress(ValueError):
        if math.isfinite(value := float(text)):
            return value
    return word(text)


def truth(text: str) -> object:
    return _TRUTHS.get(text.strip().lower(), word(text))


def message_or_false(text: str) -> object:
    return ABSENT if truth(text) is False else word(text)


def nested(text: str) -> object:
    """An object or a list, or else a name."""
    if text.lstrip().startswith(("{", "[")):
        with contextlib.suppress(ValueError):
            return _parsed(text)
    return word(text)


def reply(text: str) -> object:
    """Chat messages, or else text as it is. Broken messages must not be scored as the model's program."""
    return _parsed(text) if _MESSAGES.match(text) else bare_reply(text)


def bare_reply(text: str) -> object:
    """Null is an empty reply, and leaves a round trip's other column for that role free."""
    return text or None


def _parsed(text: str) -> Any:
    with contextlib.suppress(ValueError, RecursionError):
        return loads(text)
    try:
        # Data frames write nested values as Python does.
        with warnings.catch_warnings(action="ignore"):
            return loads(json.dumps(ast.literal_eval(text.strip())))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise ValueError("it starts like JSON, but is broken or cut short") from None
