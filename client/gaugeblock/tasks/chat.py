"""Prompts as chat messages."""

from typing import TypeAlias

Chat: TypeAlias = list[dict[str, str]]


def chat(system: str, user: str) -> Chat:
    return [{"role": "system", "content": system}, {"role": "user", "content": user}]
