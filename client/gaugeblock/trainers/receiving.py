"""Asking a round trip's receiver, and telling a code that breaks it from an outage."""

import secrets
from collections.abc import Awaitable, Callable, Generator
from typing import Any, Literal, TypeVar

from gaugeblock.tasks.chat import Chat
from gaugeblock.text import utf8
from gaugeblock.turns import REFUSALS

_Answer = TypeVar("_Answer")

# A server that has just come back would answer the harmless code too, so one failure proves nothing.
_FAILURES_TO_BLAME = 2
_RATE_LIMITED = 429


def ask_receiver(
    ask: Callable[[Chat], _Answer], prompt: Chat, original: str | None = None
) -> _Answer | Literal[""]:
    """What `ask(prompt)` returns, or "" if the code is why it raises. In an outage, its error is raised."""
    questions = _questions(prompt, original)
    asked: Chat | None = next(questions)
    while asked:
        try:
            answer = ask(asked)
        except Exception as error:
            asked = questions.send(error)
        else:
            if asked is prompt:
                return answer
            asked = questions.send(None)
    return ""


async def ask_receiver_async(
    ask: Callable[[Chat], Awaitable[_Answer]], prompt: Chat, original: str | None = None
) -> _Answer | Literal[""]:
    """The same, for an async `ask`."""
    questions = _questions(prompt, original)
    asked: Chat | None = next(questions)
    while asked:
        try:
            answer = await ask(asked)
        except Exception as error:
            asked = questions.send(error)
        else:
            if asked is prompt:
                return answer
            asked = questions.send(None)
    return ""


def _questions(prompt: Chat, original: str | None) -> Generator[Any, Any, None]:
    """Is sent each question's error, or None if it was answered. Yields None once the code is to blame."""
    *instructions, message = prompt
    hopeless = original is not None and len(utf8(message["content"])) >= len(utf8(original))
    for _ in range(_FAILURES_TO_BLAME):
        error = yield prompt
        if hopeless or _status(error) in REFUSALS:
            break
        # Never the same twice, or a gateway's cache would answer for a server that is down.
        harmless = {**message, "content": f"hello {secrets.randbelow(10**6)}"}
        if _status(error) == _RATE_LIMITED or (yield [*instructions, harmless]):
            raise error
    yield None


def _status(error: Exception) -> object:
    """Where the errors of openai, aiohttp, httpx and requests keep it."""
    holder = error if hasattr(error, "status_code") else getattr(error, "response", error)
    return getattr(holder, "status_code", None) or getattr(error, "status", None)
