"""Telling a drawing of ours from whatever else is called `drawing` in a data set or on a disk."""

MARK = 'class="gaugeblock-drawing"'


def drawing_in(value: object) -> str | None:
    """None for anything else, such as the path of a picture. It does not prove that the SVG is harmless."""
    if isinstance(value, str) and value.startswith("<svg ") and MARK in value[:200] and value.isascii():
        return value
    return None
