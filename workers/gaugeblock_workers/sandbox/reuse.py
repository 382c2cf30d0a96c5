"""The jailed process that runs plain programs one after another, and when it is replaced."""

import logging
from collections import Counter

from gaugeblock_workers.sandbox.channel import Tag
from gaugeblock_workers.sandbox.remote import BuilderHandle, Exited, Fork, Garbled, OutOfTime

log = logging.getLogger(__name__)

MOST_ANSWERS, MOST_GROWTH_BYTES = 200, 128 << 20
# What passes these runs again in a fresh fork, with its whole budget. So an endless loop costs 1.3 at most.
_SHARE_OF_TIME, _SHARE_OF_MEMORY = 0.3, 0.5


class ReusedProcess:
    def __init__(self, builder: BuilderHandle, events: Counter[str]) -> None:
        self._builder, self._events = builder, events
        self._fork: Fork | None = None
        self._caller, self._first_bytes = "", 0

    def attempt(self, request: bytes, caller: str, seconds: float, mem_mb: int) -> tuple[int, bytes] | None:
        """The reply, or None if the program must run in a fresh fork."""
        fork = self._fork_for(caller, mem_mb)
        try:
            tag, payload = fork.exchange(request, _SHARE_OF_TIME * seconds)
            resident = fork.meter.resident_bytes()
        except (Exited, Garbled, OutOfTime, ProcessLookupError) as error:
            log.info("the reused process decided nothing", extra={"cause": type(error).__name__})
            self._events["reuse_failed"] += 1
            self.retire()
            return None
        self._events["reuse_declined" if tag == Tag.DECLINED else "reuse_ran"] += 1
        if fork.requests >= MOST_ANSWERS or resident > self._first_bytes + MOST_GROWTH_BYTES:
            self.retire()
        return None if tag == Tag.DECLINED else (tag, payload)

    def retire(self) -> None:
        fork, self._fork = self._fork, None
        if fork:
            self._events["reused_restarts"] += 1
            fork.close()

    def abandon(self) -> None:
        if self._fork:
            self._fork.abandon()

    def _fork_for(self, caller: str, mem_mb: int) -> Fork:
        policy = {"mem_mb": int(_SHARE_OF_MEMORY * mem_mb), "cpu_seconds": None, "may_write": False}
        order = {"role": "plain", "arguments": {}, "policy": policy}
        if self._fork and (self._fork.order, self._caller) != (order, caller):
            self.retire()
        if not self._fork:
            self._fork, self._caller = Fork(self._builder, order), caller
            self._first_bytes = self._fork.meter.resident_bytes()
        return self._fork
