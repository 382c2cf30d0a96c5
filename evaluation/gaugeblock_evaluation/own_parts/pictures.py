"""Pictures as data URLs, so that a task file needs no other file."""

import base64
import io
import warnings
from pathlib import Path

from gaugeblock.tasks.files import BadTasks, shown

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff")
# What model servers take. MPO is the JPEG of some cameras.
_TYPES = {"PNG": "png", "JPEG": "jpeg", "MPO": "jpeg", "WEBP": "webp", "GIF": "gif"}
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")


def from_file(path: Path) -> str:
    """Raises BadTasks."""
    try:
        return data_url(path.read_bytes(), shown(path))
    except OSError as error:
        raise BadTasks(f"cannot read {shown(path)}: {error.strerror}") from None


def from_base64(text: str) -> str:
    """Raises BadTasks."""
    try:
        content = base64.b64decode(text)
    except ValueError:
        raise BadTasks("the picture is not in base64") from None
    return data_url(content, "the picture")


def data_url(content: bytes, name: str) -> str:
    from PIL import Image  # other commands need none of it

    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(content), formats=_FORMATS) as image,
        ):
            image.load()
            if not (kind := _TYPES.get(image.format or "")):
                image.convert("RGBA").save(converted := io.BytesIO(), "PNG")
                kind, content = "png", converted.getvalue()
    except Image.DecompressionBombError:
        raise BadTasks(f"{name} has too many pixels") from None
    except (OSError, ValueError, SyntaxError):
        raise BadTasks(f"{name} is damaged, or is not a PNG, JPEG, WebP, GIF, BMP or TIFF picture") from None
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
