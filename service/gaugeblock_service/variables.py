"""GAUGEBLOCK_* variables that are set, and yet have no effect."""

import difflib
import os
from collections.abc import Collection, Iterator
from pathlib import Path

from gaugeblock.text import printable
from gaugeblock_service.settings import PREFIX, Settings, is_service_link

# Like the settings, these are named without the prefix.
CLIENT = {"url", "token", "deadline", "kind", "on_bad_reference"}
SLOTS = {"slots", "sandbox", "reuse", "nice", "allocator"}
KNOWN = {*Settings.model_fields, *CLIENT, *SLOTS, "config"}

_REMEDIES = {
    "token": f"it is what a client sends, and `serve` takes its tokens from {PREFIX}TOKENS",
    "tokens": f"it is what `serve` takes, and a client sends {PREFIX}TOKEN",
    "url": "it is for Python clients and trainer hooks, and a command takes --url",
    "deadline": "it is for trainer hooks, and a command takes --deadline",
    **dict.fromkeys(("kind", "on_bad_reference"), "it is for trainer hooks"),
}


def without_effect(settings: Settings, used: Collection[str], otherwise: str) -> Iterator[str]:
    """A line for each, which never holds a value. `otherwise` is the reason for a setting not in `used`."""
    for variable, value in sorted(os.environ.items()):
        if variable.upper().startswith(PREFIX) and value:
            why = _why_not(variable, value, settings, used, otherwise)
            if why:
                yield f"{printable(variable, 80)} has no effect: {why}"


def _why_not(
    variable: str, value: str, settings: Settings, used: Collection[str], otherwise: str
) -> str | None:
    name = variable[len(PREFIX) :].lower()
    if is_service_link(variable, value):
        # Nobody chose to set these, so only one that could be taken for a setting is worth a word.
        return "it holds a Service's address, which Kubernetes sets" if name in used else None
    if name not in KNOWN:
        close = difflib.get_close_matches(name, sorted(KNOWN), 1, 0.75)
        return "there is no such setting" + "".join(f". Did you mean {PREFIX}{n.upper()}?" for n in close)
    if name not in Settings.model_fields and not variable.isupper():
        return f"it should be spelled {variable.upper()}"
    if name == "token" and "token" not in used and "tokens" in used and not settings.tokens:
        return f"{_REMEDIES[name]}. This service has none, so it is open to all who reach it"
    if name not in {*used, "config"}:
        return _REMEDIES.get(name, otherwise)
    if name in settings.flagged or (name == "config" and [Path(value).resolve()] != settings.secret_files):
        return f"--{name.replace('_', '-')} overrules it"
    if name.startswith("recent_") and not settings.page:
        return "the page is off"
    if name == "allow_anonymous" and settings.allow_anonymous and settings.tokens:
        return "tokens, once set, are required"
    return "its only value is system" if name == "allocator" and value != "system" else None
