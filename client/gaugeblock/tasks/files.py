"""Reading the user's own prompts and texts."""

from pathlib import Path

from gaugeblock.errors import GaugeblockError
from gaugeblock.text import printable


class BadTasks(GaugeblockError, ValueError):
    """The tasks cannot be made as asked. The message names the setting, or the file and line."""


def read_text(path: Path) -> str:
    """The file's text, with every kind of line end as a newline."""
    try:
        return path.expanduser().read_text("utf-8-sig")
    except OSError as error:
        raise BadTasks(f"cannot read {shown(path)}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise BadTasks(f"{shown(path)} is not UTF-8 (see byte {error.start}): save it as UTF-8") from None


def read_prompt(source: str | Path) -> str:
    """A prompt from its text or its file, without the blank space that editors leave around it."""
    text = (read_text(source) if isinstance(source, Path) else source).strip()
    name = shown(source) if isinstance(source, Path) else "the prompt"
    if not text:
        raise BadTasks(f"{name} is empty")
    if "\0" in text:
        raise BadTasks(f"{name} holds NUL bytes, as UTF-16 does: save it as UTF-8")
    return text


def shown(path: Path) -> str:
    return printable(str(path))
