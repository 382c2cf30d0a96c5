"""From a model's reply to the part of it that is scored."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from gaugeblock.limits import MAX_MODEL_TEXT_BYTES
from gaugeblock.text import utf8

Message: TypeAlias = Mapping[str, Any]
Reply: TypeAlias = str | Sequence[Message] | None
Extraction: TypeAlias = Literal["auto", "cad-spec"]

_PYTHON_TAGS = {"", "python", "py", "python3", "cadquery"}
# Within a line, backticks open a block only before a bare tag, since prose may mention them.
_OPENING_FENCE = r"(?:^[ \t]*+`{3,}+(?P<label>[^`\n]*+)|```(?P<tag>[A-Za-z][\w+#-]*+)?[ \t]*+)\n"
_UNCLOSED_BLOCK = re.compile(_OPENING_FENCE, re.MULTILINE)
_BLOCK = re.compile(_OPENING_FENCE + r"(?P<body>.*?)```", re.MULTILINE | re.DOTALL)
_CAD_SPEC_BLOCK = re.compile(r"```(?:python)?[ \t]*+\r?\n(.*?)```", re.DOTALL)
_OPEN_REASONING = "the reply looks cut off: its reasoning never closes"
_OPEN_FENCE = "the reply looks cut off: its code fence never closes"


class Extracted(NamedTuple):
    code: str
    why_empty: str = "the reply holds no code"

    @property
    def cut_off(self) -> bool:
        return self.why_empty in (_OPEN_REASONING, _OPEN_FENCE)


def check_reply(reply: object) -> Reply:
    """Return `reply` if it has a shape that `reply_text` reads, else raise ValueError."""
    if reply is None or isinstance(reply, str):
        return reply
    if not isinstance(reply, list | tuple):
        raise ValueError("should be text, a list of chat messages or null")
    for position, message in enumerate(reply):
        if not isinstance(message, Mapping) or not isinstance(message.get("role"), str):
            raise ValueError(f"message {position} should be an object with a role")
        if not isinstance(message.get("content"), str | list | None):
            raise ValueError(f"the content of message {position} should be text, a list of blocks or null")
    return reply


def reply_text(reply: Reply, extraction: Extraction = "auto") -> str:
    """The text of the last assistant message, or under cad-spec's rules that of every message."""
    if reply is None or isinstance(reply, str):
        return reply or ""
    if extraction == "auto":
        reply = [message for message in reply if message["role"] == "assistant"][-1:]
    return "\n".join(text for message in reply for text in _texts(message.get("content")))


def is_oversize(text: str) -> bool:
    return len(text) > MAX_MODEL_TEXT_BYTES or len(utf8(text)) > MAX_MODEL_TEXT_BYTES


def extract_code(text: str, extraction: Extraction = "auto") -> Extracted:
    """The program in a reply: its longest Python block, or all of it when it has no block."""
    if extraction == "cad-spec":
        return _longest(_CAD_SPEC_BLOCK.findall(text) or [text])

    answer = text.rpartition("</think>")[2].removeprefix("\ufeff").replace("\r\n", "\n")
    prose = _BLOCK.sub("", answer)
    if "<think>" in prose:
        return Extracted("", _OPEN_REASONING)
    blocks = list(_BLOCK.finditer(answer))
    if python := [block["body"] for block in blocks if _language(block) in _PYTHON_TAGS]:
        return _longest(python)
    if _UNCLOSED_BLOCK.search(prose):
        return Extracted("", _OPEN_FENCE)
    if blocks:
        return Extracted("", "the reply has code blocks, but none is tagged as Python")
    return _longest([answer])


def between_tags(text: str, tag: Literal["code", "text"]) -> str:
    """What the last closing tag and its nearest opening tag enclose, untouched; else all of `text`."""
    before, closing, _ = text.rpartition(f"</{tag}>")
    _, opening, payload = before.rpartition(f"<{tag}>")
    return payload if opening and closing else text


def _texts(content: str | list[Any] | None) -> list[str]:
    if isinstance(content, str):
        return [content]
    texts = (block.get("text") if isinstance(block, Mapping) else block for block in content or ())
    return [text for text in texts if isinstance(text, str)]


def _language(block: re.Match[str]) -> str:
    return (block["label"] or block["tag"] or "").strip().lower()


def _longest(blocks: list[str]) -> Extracted:
    return Extracted(textwrap.dedent(max(blocks, key=len)).strip())
