"""From chat messages, with their content parts and tool calls, to one text that offers the same code."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from gaugeblock.extraction import candidates
from gaugeblock.extraction.fences import fenced
from gaugeblock.limits import MAX_MODEL_TEXT_BYTES

_REASONING = ("thinking", "reasoning", "thought", "summary", "analysis")
_CALLS = ("tool_use", "tool_call", "function_call", "custom_tool_call", "function", "custom")
_ARGUMENTS = ("arguments", "input", "args")
_TOO_LARGE = "x" * (MAX_MODEL_TEXT_BYTES + 1)


class _Call(NamedTuple):
    arguments: object


def final_text(messages: Sequence[Mapping[str, Any]]) -> str:
    """Of all that the assistant has said since the user last spoke."""
    said = [each for message in _last_turn(messages) for each in _said(message)]
    texts = [each for each in said if isinstance(each, str)]
    if len(said) == len(texts) <= 1:
        return "".join(texts)
    if _size(said) > MAX_MODEL_TEXT_BYTES:
        return _TOO_LARGE
    blocks = list[str]()
    for each in said:
        found = candidates.offered(each) if isinstance(each, str) else candidates.in_call(each.arguments)
        if each is said[-1] and found.why_none in candidates.CUT_OFF:
            return each if isinstance(each, str) else "<tool_call>{"
        unmarked = isinstance(each, str) and [block.strip() for block in found.blocks] == [each.strip()]
        blocks += found.blocks if not unmarked or _is_bare(found.blocks[0]) else []
    return "".join(map(fenced, blocks)) or "".join(texts[-1:])


def _is_bare(text: str) -> bool:
    """Code, and not a remark that starts a line as code might."""
    return candidates.is_code(text.lstrip().partition("\n")[0]) or text.lstrip().startswith("#")


def _last_turn(messages: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    turn, over = list[Mapping[str, Any]](), False
    for message in messages:
        if message["role"] == "assistant":
            turn, over = [] if over else turn, False
            turn.append(message)
        elif message["role"] == "user" and not any(map(_is_tool_result, _listed(message.get("content")))):
            over = True
    return turn


def _said(message: Mapping[str, Any]) -> Iterator[str | _Call]:
    if message.get("channel") == "analysis":
        return
    texts = list[str]()
    calls = [*_listed(message.get("tool_calls")), *_listed(message.get("function_call"))]
    parts = [(part, False) for part in _listed(message.get("content"))] + [(call, True) for call in calls]
    for part, is_call in parts:
        fields = part if isinstance(part, Mapping) else {"text": part}
        if is_call or fields.get("type") in _CALLS:
            yield from filter(str.strip, ["\n".join(texts)])
            yield _Call(_arguments(fields))
            texts = []
        elif isinstance(text := fields.get("text"), str) and not _is_reasoning(fields):
            texts.append(text)
    yield from filter(str.strip, ["\n".join(texts)])


def _arguments(call: Mapping[str, Any]) -> object:
    inner = call.get("function") or call.get("custom")
    fields = inner if isinstance(inner, Mapping) else call
    return next((fields[name] for name in _ARGUMENTS if fields.get(name)), None)


def _is_reasoning(part: Mapping[str, Any]) -> bool:
    kind = part.get("type")
    return part.get("thought") is True or (isinstance(kind, str) and any(word in kind for word in _REASONING))


def _is_tool_result(part: object) -> bool:
    return isinstance(part, Mapping) and part.get("type") == "tool_result"


def _listed(value: object) -> Sequence[object]:
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


def _size(value: object) -> int:
    size, unread = 0, [value]
    while unread and size <= MAX_MODEL_TEXT_BYTES:
        item = unread.pop()
        size += len(item) if isinstance(item, str) else 1
        if isinstance(item, Mapping | list | tuple):
            unread += item.values() if isinstance(item, Mapping) else item
    return size
