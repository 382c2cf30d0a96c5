"""What the form needs of the service: the bundled specs, and requirements turned into JSON."""

from typing import Any, get_args

from gaugeblock.errors import FieldError, InvalidFields
from gaugeblock.kinds.design import files
from gaugeblock.kinds.design.submission import region_of
from gaugeblock.tasks import sampler
from gaugeblock.text import printable

# YAML is parsed in Python, on the front door's time.
MOST_CHARACTERS = 64_000
_LANGUAGES = ("YAML", "JSON", "TOML")


def bundled_specs() -> dict[str, list[dict[str, Any]]]:
    return {
        split: [spec.model_dump() for spec in sorted(sampler.specs(split), key=lambda spec: str(spec.id))]
        for split in get_args(sampler.Split)
    }


def requirements_in(body: object) -> list[dict[str, Any]]:
    """Raises InvalidFields."""
    given = body if isinstance(body, dict) else {}
    if not isinstance(text := given.get("text"), str) or given.get("language") not in _LANGUAGES:
        raise InvalidFields(
            FieldError("", f"give a text, and as its language one of {', '.join(_LANGUAGES)}")
        )
    if len(text) > MOST_CHARACTERS:
        raise InvalidFields(
            FieldError("requirements", f"the page takes at most {MOST_CHARACTERS:,} characters")
        )
    requirements = files.parse(text.removeprefix("\ufeff"), given["language"])
    for index, requirement in enumerate(requirements):
        if isinstance(name := region_of(requirement), str):
            why = f"the page cannot open {printable(name, 40)!r}; give a box, a cylinder or {{code: ...}}"
            raise InvalidFields(FieldError(f"requirements.{index}.region", why))
    return [each.model_dump(mode="json", exclude_unset=True, exclude_none=True) for each in requirements]
