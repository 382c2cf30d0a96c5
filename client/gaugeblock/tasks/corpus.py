"""The texts of a round-trip split: the bundled messages, or those in the user's file."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

from gaugeblock.limits import MAX_ORIGINAL_BYTES
from gaugeblock.tasks.files import BadTasks, read_text, shown
from gaugeblock.tasks.messages import MessageSplit, bundled_messages

TEXT_FIELD, TEST_SHARE = "text", 0.2

_JSONL = {".jsonl", ".ndjson", ".json"}
# Read line by line, their quotes and headers would pass for messages.
_TABLES = {".csv", ".tsv", ".parquet", ".xlsx"}


def load_messages(
    split: MessageSplit,
    corpus: Path | None = None,
    text_field: str = TEXT_FIELD,
    test_share: float = TEST_SHARE,
) -> list[str]:
    """`corpus` has a message a line, as text or JSONL. A row that names no `split` is placed by its hash."""
    if corpus is None:
        return list(bundled_messages(split))
    if not 0 <= test_share <= 1:
        raise BadTasks("test_share should be between 0 and 1")
    rows = list(_rows(corpus, text_field))
    if not rows:
        raise BadTasks(f"{shown(corpus)} holds no messages")
    named: dict[str, str] = {}
    for text, name in rows:
        if name and named.setdefault(text, name) != name:
            raise BadTasks(f"{shown(corpus)} puts {text[:40]!r} in both train and test")
    messages = [text for text, _ in rows if (named.get(text) or _split_by_hash(text, test_share)) == split]
    if not messages:
        raise BadTasks(
            f"none of the {len(rows)} messages in {shown(corpus)} is in the {split} split: "
            'add more, change the test share, or give JSONL rows a "split"'
        )
    return messages


def _split_by_hash(text: str, test_share: float) -> MessageSplit:
    """So that repeats stay together, and adding to a file moves nothing across."""
    position = int.from_bytes(hashlib.sha256(text.encode()).digest()[:4]) / 2**32
    return "test" if position < test_share else "train"


def _rows(path: Path, text_field: str) -> Iterator[tuple[str, str | None]]:
    suffix = path.suffix.lower()
    if suffix in _TABLES:
        raise BadTasks(f"{shown(path)} is a table: save it as .jsonl, or as .txt with one message a line")
    # Not splitlines(), which also breaks at characters that a message may hold.
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            if "\0" in line:
                raise ValueError("holds NUL bytes, as UTF-16 does: save the file as UTF-8")
            text, split = _json_row(line, text_field) if suffix in _JSONL else (line, None)
            _check_original(text)
        except ValueError as error:
            raise BadTasks(f"{shown(path)}, line {number}: {error}") from None
        yield text, split


def _json_row(line: str, text_field: str) -> tuple[str, str | None]:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"should be one whole JSON object ({getattr(error, 'msg', 'too large')})") from None
    if not isinstance(row, dict):
        raise ValueError("should be a JSON object, one to a line")
    if not isinstance(text := row.get(text_field), str):
        raise ValueError(f"has no text in the field {text_field!r}; its fields are {list(row)[:8]!r:.200}")
    split = str(row.get("split") or "").strip().lower()
    if split not in ("", "train", "test"):
        raise ValueError(f"split should be train or test, not {split[:40]!r}")
    return text, split or None


def _check_original(text: str) -> None:
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise ValueError("holds a lone surrogate, which no model can be sent") from None
    if not 0 < size <= MAX_ORIGINAL_BYTES:
        raise ValueError(f"a message should be 1 to {MAX_ORIGINAL_BYTES} bytes, and this one is {size}")
