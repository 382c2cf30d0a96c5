"""The CAD libraries that a program may be written for."""

from typing import Literal, TypeAlias, get_args

Language: TypeAlias = Literal["cadquery", "build123d"]

LANGUAGES: tuple[Language, ...] = get_args(Language)
