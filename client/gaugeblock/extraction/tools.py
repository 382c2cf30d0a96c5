"""The code in the arguments of a tool call, whatever the tool and its parameters are called."""

import json
import re
from collections.abc import Iterator, Mapping

_USUAL_NAMES = ("code", "program", "script", "source", "python")
_NAMES_A_LIBRARY = re.compile(r"\b(?:cq\.\w|(?:import|from) (?:cadquery|build123d)\b)|^result *+=", re.M)
_PARAMETER = re.compile(r"<parameter(?:=| name=\")(\w{1,40})\"?>")
_DEEPEST = 8


def code_in(arguments: object) -> list[str]:
    """`arguments` is a call, a list of calls or a call's arguments: as values, as JSON, or as bare text."""
    return list(_code(arguments, "", _DEEPEST))


def is_json(text: str) -> bool:
    return _parsed(text) is not None


def is_cut_off(arguments: object) -> bool:
    if not isinstance(arguments, str):
        return False
    if arguments.lstrip().startswith("{"):
        return not is_json(arguments)
    return arguments.rfind("<parameter") > arguments.rfind("</parameter>")


def _code(value: object, name: str, depth: int) -> Iterator[str]:
    if not depth:
        return
    if isinstance(value, str):
        value = _parsed(value) or _parameters(value) or value
    if isinstance(value, Mapping):
        found = {key: list(_code(inner, str(key).lower(), depth - 1)) for key, inner in value.items()}
        # Beside the code there may be an explanation that quotes it.
        usual = [codes for key, codes in found.items() if codes and _is_usual(str(key).lower())]
        yield from (code for codes in usual or found.values() for code in codes)
    elif isinstance(value, list | tuple):
        yield from (code for inner in value for code in _code(inner, name, depth - 1))
    elif (
        isinstance(value, str) and value.strip() and (name in _USUAL_NAMES or _NAMES_A_LIBRARY.search(value))
    ):
        yield value


def _is_usual(name: str) -> bool:
    return any(usual in name.split("_") for usual in _USUAL_NAMES)


def _parsed(text: str) -> object:
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        return json.loads(text, strict=False)  # models leave line breaks in strings
    except (ValueError, RecursionError):
        return None


def _parameters(text: str) -> dict[str, str]:
    """Of a call that is written as XML."""
    _, *found = _PARAMETER.split(text)
    return {
        name: rest.partition("</parameter>")[0] for name, rest in zip(found[::2], found[1::2], strict=True)
    }
