"""What the dispatcher expects of a queue."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import redis

from gaugeblock import Reference
from gaugeblock_workers.jobs import LANES, Lane
from gaugeblock_workers.shares import Usage as Usage
from gaugeblock_workers.slot import SlotStatus

# Texts take microseconds each, so they travel many at a time.
CHUNK_JOBS: dict[Lane, int] = {"program": 1, "text": 256}
STOPPING = "the service is stopping"


class QueuedJob(NamedTuple):
    key: str
    """A hash of all that can move its score."""
    job: str
    references: tuple[Reference, ...] = ()
    caller: str = ""
    """In whose line it waits. It moves no score, but callers never share a process."""


class JobResult(NamedTuple):
    key: str
    verdict: str | None
    trouble: str = ""
    reused: bool = False
    outage: bool = False
    """Its trouble says nothing about the job, so waiting may mend it."""


@dataclass(frozen=True)
class Health:
    slots: Sequence[SlotStatus] = ()
    """Those that are ready."""
    depth: Mapping[Lane, int] = field(default_factory=dict)
    events: Mapping[str, int] = field(default_factory=dict)
    outage: str | None = None
    usage: Mapping[Lane, Mapping[str, Usage]] = field(default_factory=dict)

    @property
    def callers(self) -> Mapping[str, Usage]:
        """Each caller's use of the slots that run programs."""
        return self.usage.get("program", {})

    def slots_for(self, lane: Lane) -> list[SlotStatus]:
        return [slot for slot in self.slots if slot.lane == lane]

    def trouble(self, *lanes: Lane) -> str | None:
        """Why these lanes cannot score now, if they cannot."""
        idle = [lane for lane in lanes if not self.slots_for(lane)]
        return self.outage or (f"no {idle[0]} worker is alive" if idle else None)


class Queue(ABC):
    name: str
    connection: redis.Redis | None = None
    """The deployment's Redis, if it has one. Its calls block, so keep them off the event loop."""

    def __init__(self) -> None:
        self.on_results: Callable[[list[JobResult]], None] = lambda _: None
        """Set by the dispatcher, and called from the queue's threads."""
        self.advanced_at = dict.fromkeys(LANES, time.monotonic())

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def submit(self, lane: Lane, jobs: list[QueuedJob]) -> None:
        """Never blocks. Each job gets a result. One that several callers submit runs in the first turn."""

    def withdraw(self, lane: Lane, caller: str, keys: list[str]) -> None:  # noqa: B027
        """Never blocks. Takes these out of the caller's line. Those that have started still get a result."""

    @abstractmethod
    def health(self) -> Health:
        """Never blocks."""

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
