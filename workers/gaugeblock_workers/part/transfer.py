"""The first bytes of what an inspector makes of a part, which is all of it that the slot reads."""

import struct
from typing import NamedTuple, Self

_LAYOUT = struct.Struct("<???d")


class Header(NamedTuple):
    touching: bool = False
    """Its solids may touch. Nothing was meshed: ask again, and say whether to fuse them."""
    valid: bool = True
    meshed: bool = False
    fineness: float = 0.0
    """How finely the reference's answers should be meshed."""

    def before(self, body: bytes = b"") -> bytes:
        return _LAYOUT.pack(*self) + body

    @classmethod
    def of(cls, data: bytes) -> Self:
        return cls(*_LAYOUT.unpack_from(data.ljust(_LAYOUT.size, b"\0")))


def body_of(data: bytes) -> bytes:
    return data[_LAYOUT.size :]
