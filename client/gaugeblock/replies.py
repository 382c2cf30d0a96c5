"""From a model's reply to the part of it that is scored."""

import itertools
import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from gaugeblock.extraction import candidates
from gaugeblock.extraction.assembly import assemble
from gaugeblock.extraction.messages import final_text
from gaugeblock.limits import MAX_MODEL_TEXT_BYTES
from gaugeblock.text import utf8

Message: TypeAlias = Mapping[str, Any]
Reply: TypeAlias = str | Sequence[Message] | Message | None
Extraction: TypeAlias = Literal["auto", "cad-spec", "final"]

_PYTHON_TAGS = {"", "python", "py", "python3", "cadquery"}
# Within a line, backticks open a block only before a bare tag, since prose may mention them.
_OPENING_FENCE = r"(?:^[ \t]*+`{3,}+(?P<label>[^`\n]*+)|```(?P<tag>[A-Za-z][\w+#-]*+)?[ \t]*+)\n"
_UNCLOSED_BLOCK = re.compile(_OPENING_FENCE, re.MULTILINE)
_BLOCK = re.compile(_OPENING_FENCE + r"(?P<body>.*?)```", re.MULTILINE | re.DOTALL)
_CAD_SPEC_BLOCK = re.compile(r"```(?:python)?[ \t]*+\r?\n(.*?)```", re.DOTALL)


class Extracted(NamedTuple):
    code: str
    why_empty: str = candidates.NO_CODE

    @property
    def cut_off(self) -> bool:
        return self.why_empty in candidates.CUT_OFF


def check_reply(reply: object) -> Reply:
    """Return `reply` if it has a shape that `reply_text` reads, else raise ValueError."""
    if reply is None or isinstance(reply, str):
        return reply
    if not isinstance(reply, list | tuple | Mapping):
        raise ValueError("should be text, a list of chat messages or null")
    for position, message in enumerate([reply] if isinstance(reply, Mapping) else reply):
        if _is_part(message):
            continue
        if not isinstance(message, Mapping) or not isinstance(message.get("role"), str):
            raise ValueError(f"message {position} should be an object with a role")
        if not isinstance(message.get("content"), str | list | None):
            raise ValueError(f"the content of message {position} should be text, a list of blocks or null")
    return reply


def reply_text(reply: Reply, extraction: Extraction = "auto") -> str:
    """The text of the last assistant message, or under cad-spec's rules that of every message.

    Under the final rules, it is a text that scores as the whole reply would, tool calls and all.
    """
    if reply is None or isinstance(reply, str):
        return reply or ""
    messages = _messages([reply] if isinstance(reply, Mapping) else reply)
    if extraction == "final":
        return final_text(messages)
    if extraction == "auto":
        messages = [message for message in messages if message["role"] == "assistant"][-1:]
    return "\n".join(text for message in messages for text in _texts(message.get("content")))


def is_oversize(text: str) -> bool:
    return len(text) > MAX_MODEL_TEXT_BYTES or len(utf8(text)) > MAX_MODEL_TEXT_BYTES


def extract_code(text: str, extraction: Extraction = "auto", variable: str | None = None) -> Extracted:
    """The program in a reply. `variable` holds its part, which helps the final rules to find it."""
    if extraction == "final":
        offered, why_none = candidates.offered(text)
        return Extracted(assemble(offered, variable)) if offered else Extracted("", why_none)
    if extraction == "cad-spec":
        return _longest(_CAD_SPEC_BLOCK.findall(text) or [text])

    answer = text.rpartition("</think>")[2].removeprefix("\ufeff").replace("\r\n", "\n")
    prose = _BLOCK.sub("", answer)
    if "<think>" in prose:
        return Extracted("", candidates.OPEN_REASONING)
    blocks = list(_BLOCK.finditer(answer))
    if python := [block["body"] for block in blocks if _language(block) in _PYTHON_TAGS]:
        return _longest(python)
    if _UNCLOSED_BLOCK.search(prose):
        return Extracted("", candidates.OPEN_FENCE)
    if blocks:
        return Extracted("", candidates.NO_PYTHON)
    return _longest([answer])


def between_tags(text: str, tag: Literal["code", "text"]) -> str:
    """What the last closing tag and its nearest opening tag enclose, untouched; else all of `text`."""
    before, closing, _ = text.rpartition(f"</{tag}>")
    _, opening, payload = before.rpartition(f"<{tag}>")
    return payload if opening and closing else text


def _is_part(item: object) -> bool:
    return isinstance(item, Mapping) and "role" not in item and isinstance(item.get("type"), str)


def _messages(items: Sequence[Message]) -> list[Message]:
    """Content parts that come without a message are the assistant's."""
    messages = list[Message]()
    for are_parts, run in itertools.groupby(items, _is_part):
        found = list(run)
        messages += [{"role": "assistant", "content": found}] if are_parts else found
    return messages


def _texts(content: str | list[Any] | None) -> list[str]:
    if isinstance(content, str):
        return [content]
    texts = (block.get("text") if isinstance(block, Mapping) else block for block in content or ())
    return [text for text in texts if isinstance(text, str)]


def _language(block: re.Match[str]) -> str:
    return (block["label"] or block["tag"] or "").strip().lower()


def _longest(blocks: list[str]) -> Extracted:
    return Extracted(textwrap.dedent(max(blocks, key=len)).strip())
