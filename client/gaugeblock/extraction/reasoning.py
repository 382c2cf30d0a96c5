"""Leaving out what a model thought before it answered."""

import re

_OPENINGS = ("<think>", "<thinking>", "<reasoning>", "<seed:think>", "[THINK]")
# The last is harmony's final channel, as it reads when special tokens are skipped.
_CLOSINGS = ("</think>", "</thinking>", "</reasoning>", "</seed:think>", "[/THINK]", "assistantfinal")
_BARE_ANALYSIS = re.compile(r"\s*+analysis[A-Z]")
_MESSAGE = "<|message|>"
_END_OF_MESSAGE = re.compile(r"<\|(?:end|return|call|start|channel)\|>")
_END_OF_TURN = re.compile(r"(?:<[|\uff5c][\w\u2581]{1,40}[|\uff5c]>|</s>|<eos>|<end_of_turn>)\s*+\Z")
_TOKEN_WINDOW = 64


def after_reasoning(text: str) -> str | None:
    """None if the text is plainly all reasoning."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    if _MESSAGE in text:
        return _harmony(text)
    start = max(text.rfind(closing) + len(closing) if closing in text else 0 for closing in _CLOSINGS)
    if not start and _BARE_ANALYSIS.match(text):
        return None
    end = len(text)
    while token := _END_OF_TURN.search(text, max(start, end - _TOKEN_WINDOW), end):
        end = token.start()
    return text[start:end]


def opens_reasoning(prose: str) -> bool:
    return any(opening in prose for opening in _OPENINGS)


def _harmony(text: str) -> str | None:
    """The final channel, and the calls of the caller's own tools."""
    said, (header, *messages) = [], text.split(_MESSAGE)
    for message in messages:
        end = found.start() if (found := _END_OF_MESSAGE.search(message)) else len(message)
        _, marked, channel = header.rpartition("<|channel|>")
        channel = channel.strip() if marked else "final" * header.endswith("assistant")
        if channel.startswith("final"):
            said.append(message[:end])
        elif "to=functions." in header:
            said.append(f"<tool_call>{message[:end]}</tool_call>")
        header = message[end:]
    thinking = channel.startswith("analysis") and "to=functions." not in header
    return "\n".join(said) if said and not (thinking and end == len(message)) else None
