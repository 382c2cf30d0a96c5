"""Every piece of code that a reply offers: in fences, in tags, or in tool calls that are written as text."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from gaugeblock.extraction import tools
from gaugeblock.extraction.fences import Block, pieces
from gaugeblock.extraction.reasoning import after_reasoning, opens_reasoning

NO_CODE = "the reply holds no code"
NO_PYTHON = "the reply has code blocks, but none is tagged as Python"
OPEN_REASONING = "the reply looks cut off: its reasoning never closes"
OPEN_FENCE = "the reply looks cut off: its code fence never closes"
OPEN_CALL = "the reply looks cut off: its tool call never closes"
CUT_OFF = (OPEN_REASONING, OPEN_FENCE, OPEN_CALL)

_TAG = re.compile(r"<(answer|code|tool_call)(?: [^<>\n]{0,200})?>", re.IGNORECASE)
_CLOSINGS = {name: re.compile(f"</{name}>", re.IGNORECASE) for name in ("answer", "code", "tool_call")}
_CALL_MARKS = ("[TOOL_CALLS]", "<|python_tag|>")
_ENTITY = re.compile(r"&(?:lt|gt|amp|quot|apos|#39|#x27);")
_STATEMENT = re.compile(r"^[ \t]*+(?:\w++[ \t]*+[-+]?=(?!=)|import \w|from [\w.]++ import |with |def )", re.M)


class Offered(NamedTuple):
    blocks: list[str]
    why_none: str = NO_CODE


class _CutOff(Exception):
    pass


def offered(text: str, nesting: int = 2) -> Offered:
    """In order. Text that marks nothing as code is taken whole."""
    if (answer := after_reasoning(text)) is None:
        return Offered([], OPEN_REASONING)
    try:
        return _offered(answer, nesting)
    except _CutOff as why:
        return Offered([], str(why))


def is_code(text: str) -> bool:
    """Whether any line starts as a statement does."""
    return bool(_STATEMENT.search(text))


def in_call(arguments: object, nesting: int = 1) -> Offered:
    if tools.is_cut_off(arguments):
        return Offered([], OPEN_CALL)
    # An argument may have a fence of its own around the code.
    codes = tools.code_in(arguments)
    found = [offered(code, nesting - 1).blocks if code.lstrip()[:3] == "```" else [code] for code in codes]
    return Offered([block for blocks in found for block in blocks])


def _offered(answer: str, nesting: int) -> Offered:
    call = answer.strip().removeprefix(_CALL_MARKS[0]).removeprefix(_CALL_MARKS[1])
    if nesting and tools.is_json(call):
        return in_call(call, nesting)
    found = list(pieces(answer))
    if any(isinstance(piece, str) and opens_reasoning(piece) for piece in found):
        raise _CutOff(OPEN_REASONING)
    if isinstance(last := found[-1], Block) and not (last.closed or last.tag or last.body):
        found.pop()  # a stray closing fence
    if (marked := _last_answer(found)) and any(map(is_code, blocks := _blocks(marked, nesting))):
        return Offered(blocks)
    if blocks := _blocks(found, nesting):
        return Offered(blocks)
    return Offered([], NO_PYTHON if any(isinstance(piece, Block) for piece in found) else NO_CODE)


def _last_answer(found: list[str | Block]) -> list[str | Block]:
    """What the last <answer> encloses. A stop sequence may have taken its closing tag."""
    inside, is_open = list[str | Block](), False
    for piece in found:
        if isinstance(piece, str):
            if starts := [tag.end() for tag in _TAG.finditer(piece) if tag[1].lower() == "answer"]:
                piece, inside, is_open = piece[starts[-1] :], [], True
            if is_open and (closing := _CLOSINGS["answer"].search(piece)):
                inside.append(piece[: closing.start()])
                is_open = False
        if is_open:
            inside.append(piece)
    return inside


def _blocks(found: list[str | Block], nesting: int) -> list[str]:
    blocks, mentions = list[str](), list[str]()
    for piece in found:
        if isinstance(piece, str):
            for code, set_apart in _tagged(piece, nesting):
                (blocks if set_apart else mentions).append(code)
        elif piece.tag == "json" and nesting:
            blocks += in_call(piece.body, nesting).blocks
        elif piece.is_python and piece.closed:
            blocks.append(piece.body)
        # What is cut off may be the correction of all before it, unless it only uses the part.
        elif piece.is_python and (not blocks or not piece.body or "=" in piece.body or is_code(piece.body)):
            raise _CutOff(OPEN_FENCE)
    unmarked = [piece for piece in found if isinstance(piece, str) and len(found) == 1]
    return [code for code in blocks or [*filter(is_code, mentions)] or unmarked if code.strip()]


def _tagged(prose: str, nesting: int) -> Iterator[tuple[str, bool]]:
    """Each piece of code, and whether it stands apart from the sentences around it."""
    start = 0
    while tag := _TAG.search(prose, start):
        name, start = tag[1].lower(), tag.end()
        if name == "answer":
            continue
        closing = _CLOSINGS[name].search(prose, start)
        body = prose[start : closing.start() if closing else None]
        start = closing.end() if closing else len(prose)
        if name == "code":
            # The prose may have named the tag before using it.
            body = body.rpartition("<code>")[2]
            on_its_own = "\n" in body or prose[tag.start() - 1 : tag.start()] in ("", "\n")
            if is_code(body):
                yield _unescaped(body), on_its_own and (bool(closing) or body[:1] == "\n")
        elif nesting:
            if (call := in_call(body, nesting)).why_none in CUT_OFF:
                raise _CutOff(call.why_none)
            yield from ((code, True) for code in call.blocks)


def _unescaped(code: str) -> str:
    return code if "<" in code or ">" in code else _ENTITY.sub(lambda entity: html.unescape(entity[0]), code)
