"""Handling text that anyone may have written."""

DETAIL_CHARACTERS = 300


def utf8(text: str) -> bytes:
    """UTF-8 in which a lone surrogate takes three bytes instead of raising."""
    return text.encode("utf-8", "surrogatepass")


def printable(text: str, limit: int = DETAIL_CHARACTERS) -> str:
    """One short line that is safe in a log, a terminal or a trace file."""
    return "".join(character if character.isprintable() else " " for character in text[:limit])
