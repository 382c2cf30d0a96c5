"""Requirements as people keep them: in JSON, YAML or TOML."""

import functools
import itertools
import json
import os
import tomllib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from gaugeblock.errors import FieldError, InvalidFields
from gaugeblock.fields import field_errors
from gaugeblock.kinds.design.requirement import Requirement
from gaugeblock.kinds.design.submission import RequirementsField, region_of
from gaugeblock.limits import MIB
from gaugeblock.text import printable

_MOST_BYTES = 1 * MIB
_FORMATS = {".json": "JSON", ".yaml": "YAML", ".yml": "YAML", ".toml": "TOML"}


class _Document(BaseModel):
    requirements: RequirementsField


def names_a_file(path: str | os.PathLike[str]) -> bool:
    return Path(os.fspath(path).strip()).suffix.lower() in _FORMATS


def read(given: str | os.PathLike[str], folder: Path = Path()) -> list[Any]:
    """From a file, or from JSON text. A region that names a file becomes its path. Raises InvalidFields."""
    if isinstance(given, str) and given.lstrip().startswith(("[", "{")):
        return _beside(_checked(given, "JSON", "the text"), folder)
    path = folder / os.path.expanduser(os.fspath(given).strip())  # noqa: PTH111
    name = printable(str(path), 200)
    if not names_a_file(path):
        wanted = "a list, or the name of a .json, .yaml or .toml file"
        raise _invalid(f"should be {wanted}, not {printable(os.fspath(given), 80)!r}")
    try:
        with path.open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
        if len(content) > _MOST_BYTES:
            raise _invalid(
                f"{name} is over {_MOST_BYTES // MIB} MiB; keep large regions in files of their own"
            )
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise _invalid(f"{name} is not UTF-8; save it as UTF-8") from None
    except (OSError, ValueError) as error:
        raise _invalid(f"cannot read {name}: {getattr(error, 'strerror', error)}") from None
    return _beside(_checked(text, _FORMATS[path.suffix.lower()], name), path.parent)


def parse(text: str, language: str) -> list[Requirement]:
    """From JSON, YAML or TOML. It opens no file, even one that a region names. Raises InvalidFields."""
    return _checked(text, language, "the text")


def checked(requirements: object) -> list[Requirement]:
    """Raises InvalidFields."""
    try:
        return _Document.model_validate({"requirements": requirements}).requirements
    except ValidationError as error:
        raise InvalidFields(*field_errors(error)) from None


def _beside(requirements: list[Requirement], folder: Path) -> list[Any]:
    return [
        {**dict(each), "region": folder.absolute() / os.path.expanduser(region.strip())}  # noqa: PTH111
        if isinstance(region := region_of(each), str)
        else each
        for each in requirements
    ]


@functools.lru_cache(maxsize=32)
def _checked(text: str, language: str, name: str) -> list[Requirement]:
    try:
        document = _PARSERS[language](text)
    # ruamel lets the last three escape for odd tags, versions and escapes.
    except (ValueError, TypeError, RecursionError, LookupError, AssertionError, OverflowError) as error:
        raise _invalid(f"{name} is not valid {language}: {printable(' '.join(str(error).split()))}") from None
    if isinstance(document, Mapping):
        if others := [str(key) for key in document if key != "requirements"]:
            found = printable(", ".join(others), 80)
            raise _invalid(f"{name} should hold a list, or only `requirements`, but it has {found}")
        document = document.get("requirements")
    return checked(document)


def _json(text: str) -> object:
    def unique(pairs: list[tuple[str, object]]) -> dict[str, object]:
        if len(fields := dict(pairs)) < len(pairs):
            raise ValueError(f"an object has {Counter(key for key, _ in pairs).most_common()[0][0]!r} twice")
        return fields

    return json.loads(text, object_pairs_hook=unique)


def _yaml(text: str) -> object:
    from ruamel.yaml import YAML  # slow to load, and seldom needed
    from ruamel.yaml.error import YAMLError
    from ruamel.yaml.events import ScalarEvent

    try:
        # `{gate:true}` and `{min: 1,5}` each hold a key with no value, which would be dropped in silence.
        for key, value in itertools.pairwise(YAML(typ="safe", pure=True).parse(text)):
            if (
                isinstance(key, ScalarEvent)
                and isinstance(value, ScalarEvent)
                and not (value.value or value.style)
            ):
                raise ValueError(
                    f"{key.value[:40]!r} has no value (line {key.start_mark.line + 1}); "
                    "put a space after each colon, and write decimals with a point"
                )
        return YAML(typ="safe", pure=True).load(text)
    except YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        raise ValueError(f"{problem} (line {mark.line + 1})" if mark and problem else str(error)) from None


_PARSERS: dict[str, Any] = {"JSON": _json, "YAML": _yaml, "TOML": tomllib.loads}


def _invalid(message: str) -> InvalidFields:
    return InvalidFields(FieldError("requirements", message))
