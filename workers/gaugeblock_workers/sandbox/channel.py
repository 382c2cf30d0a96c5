"""The frames that pass between a slot and a jailed process: a tag, a length and plain bytes."""

import enum
import json
import os
import struct
from typing import Any

from gaugeblock_workers.sandbox.faults import NotBuilt

HEADER = struct.Struct("!BI")
MAX_REPLY_BYTES = 8 << 20
MAX_INSPECTION_BYTES = 30 << 20
MAX_CONTROL_BYTES = 1 << 16
CAD_RUNTIME = "gaugeblock_workers.kernel.runtime"


class Tag(enum.IntEnum):
    JAILED = 1  # sent before any input is read, so what goes wrong earlier is never the answer's fault
    REQUEST = 2
    RESULT = 3
    FAILURE = 4
    DECLINED = 5  # by the reused process, for a program that needs a fresh fork


def frame(tag: Tag, payload: bytes = b"") -> bytes:
    return HEADER.pack(tag, len(payload)) + payload


def request_frame(arguments: dict[str, Any], data: bytes = b"") -> bytes:
    return frame(Tag.REQUEST, json.dumps(arguments).encode() + b"\n" + data)


def failure_frame(failure: NotBuilt) -> bytes:
    return frame(Tag.FAILURE, json.dumps([failure.outcome, failure.detail[:1000], failure.cause]).encode())


class Channel:
    """The jailed end. It uses only read and write, since the jail refuses every socket call."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def send(self, data: bytes) -> None:
        unsent = memoryview(data)
        while unsent:
            unsent = unsent[os.write(self._descriptor, unsent) :]

    def receive(self) -> tuple[dict[str, Any], bytes]:
        _, length = HEADER.unpack(self._read(HEADER.size))
        arguments, _, data = self._read(length).partition(b"\n")
        return json.loads(arguments), data

    def _read(self, length: int) -> bytes:
        data = bytearray()
        while len(data) < length:
            if not (chunk := os.read(self._descriptor, min(length - len(data), 1 << 20))):
                raise EOFError
            data += chunk
        return bytes(data)
