"""Keeps one lane's lines on Redis abreast of what this front door awaits."""

import itertools
import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

import redis
from cachetools import TTLCache

from gaugeblock.limits import KIB
from gaugeblock_service.queues.base import JobResult, QueuedJob
from gaugeblock_service.queues.chunks import TRIES, Chunk, pack
from gaugeblock_service.queues.room import make_room
from gaugeblock_service.settings import Settings
from gaugeblock_workers import broker
from gaugeblock_workers.jobs import Lane
from gaugeblock_workers.lines import Lines

log = logging.getLogger(__name__)

# Few at a time, so that one caller's few never wait for another's thousands to be sent.
_SENT_AT_ONCE, _CHECKED_AT_ONCE = 50, 200
_IDLE_SECONDS, _RECONCILE_SECONDS = 0.5, 3.0
# What is sent is in Redis's memory several times over for a moment: as a command, a value and a reply.
_COPIES, _CHUNK_OVERHEAD_BYTES = 3, 2 * KIB
_MOST_REFERENCES = 100_000
_GAVE_UP = f"the job was given up after it failed or lost its worker {TRIES} times"
_NO_ROOM = "Redis has no room for this (it is near its maxmemory)"


@dataclass
class _Backlog:
    """One caller's. Work moves down through the first three, until it has a verdict."""

    submitted: list[QueuedJob] = field(default_factory=list)
    unsent: dict[str, Chunk] = field(default_factory=dict)
    sent: dict[str, Chunk] = field(default_factory=dict)
    withdrawn: list[str] = field(default_factory=list)
    """Chunks that Redis has yet to hear are not wanted."""
    unchecked: list[str] = field(default_factory=list)


class Sender:
    """One thread calls `step`, which alone talks to Redis. The rest is for any thread."""

    def __init__(
        self,
        lane: Lane,
        connection: redis.Redis,
        settings: Settings,
        door: str,
        deliver: Callable[[list[JobResult]], None],
    ) -> None:
        self.lines = Lines(lane, connection)
        self.requeued = 0
        self.slots = 0
        """How many the queue last saw ready."""
        self._lane, self._connection, self._door, self._deliver = lane, connection, door, deliver
        self._weights = settings.weights
        # A text is cheaper to score again than to store.
        self._keeping: broker.Keeping | None = None
        if settings.cache and lane == "program":
            self._keeping = {"seconds": settings.cache_ttl, "most": settings.cache_size}
        self._backlogs = defaultdict[str, _Backlog](_Backlog)
        self._stored: TTLCache[str, bool] = TTLCache(_MOST_REFERENCES, broker.REFERENCE_SECONDS)
        self._reconcile_at = 0.0
        self._lock, self._news = threading.Lock(), threading.Event()

    def submit(self, jobs: list[QueuedJob]) -> None:
        with self._lock:
            for job in jobs:
                self._backlogs[job.caller].submitted.append(job)
        self._news.set()

    def withdraw(self, caller: str, keys: set[str]) -> None:
        with self._lock:
            backlog = self._backlogs[caller]
            backlog.submitted = [job for job in backlog.submitted if job.key not in keys]
            for chunks in (backlog.unsent, backlog.sent):
                for chunk in [chunk for chunk in chunks.values() if not keys.isdisjoint(chunk.wanted)]:
                    chunk.wanted = {key for key in chunk.wanted if key not in keys}
                    if not chunk.wanted:
                        backlog.withdrawn.append(chunks.pop(chunk.id).id)
        self._news.set()

    def settle(self, chunk_id: str, verdicts: bytes, *, reused: bool = False) -> None:
        if chunk := self._forget(chunk_id):
            pairs = zip(chunk.jobs, verdicts.decode().split("\n"), strict=True)
            self._deliver([JobResult(job.key, line, reused=reused) for job, line in pairs])

    def reconcile_soon(self) -> None:
        self._reconcile_at = 0
        self._news.set()

    def unsent(self) -> dict[str, int]:
        with self._lock:
            return {caller: len(own.unsent) for caller, own in self._backlogs.items() if own.unsent}

    def step(self) -> None:
        self._news.wait(_IDLE_SECONDS)
        self._news.clear()
        with self._lock:
            backlogs = list(self._backlogs.items())
            # Pub/sub loses messages and Redis may lose jobs, so what is awaited is looked up now and then.
            if time.monotonic() >= self._reconcile_at:
                self._reconcile_at = time.monotonic() + _RECONCILE_SECONDS
                for _, backlog in backlogs:
                    backlog.unchecked = backlog.unchecked or list(backlog.sent)
        for caller, backlog in backlogs:
            self._send(caller, backlog)
        for caller, backlog in backlogs:
            self._check(caller, backlog)

    @property
    def _least_sent(self) -> int:
        """The chunks that a caller may have in Redis when memory is short: enough to keep every slot busy."""
        return 2 * max(1, self.slots)

    def _send(self, caller: str, backlog: _Backlog) -> None:
        with self._lock:
            for chunk in pack(self._lane, backlog.submitted, cached=bool(self._keeping)):
                known = backlog.sent.get(chunk.id) or backlog.unsent.setdefault(chunk.id, chunk)
                known.wanted |= chunk.wanted
            backlog.submitted = []
            withdrawn = backlog.withdrawn.copy()
            chunks = list(itertools.islice(backlog.unsent.values(), _SENT_AT_ONCE))
        self.lines.withdraw(self._door, caller, withdrawn)
        with self._lock:
            del backlog.withdrawn[: len(withdrawn)]
        if not chunks:
            return
        if fitting := self._those_that_fit(backlog, chunks):
            self._place(caller, backlog, fitting, sending=True)
        if backlog.unsent and len(fitting) == len(chunks):
            self._news.set()

    def _check(self, caller: str, backlog: _Backlog) -> None:
        with self._lock:
            some, backlog.unchecked = (
                backlog.unchecked[:_CHECKED_AT_ONCE],
                backlog.unchecked[_CHECKED_AT_ONCE:],
            )
            chunks = [backlog.sent[chunk_id] for chunk_id in some if chunk_id in backlog.sent]
        if chunks:
            self._place(caller, backlog, chunks, sending=False)
        if some:
            self._news.set()

    def _place(self, caller: str, backlog: _Backlog, chunks: list[Chunk], *, sending: bool) -> None:
        # First, so that no worker finds a job without its reference.
        references = {digest: one for chunk in chunks for digest, one in chunk.references.items()}
        broker.keep_references(self._connection, references)
        self._stored.update(dict.fromkeys(references, True))
        jobs = {c.id: c.as_rq_job(self.lines.queue, self._keeping) if sending else None for c in chunks}
        states = self.lines.place(self._door, caller, self._weights.get(caller, 1.0), jobs)
        for chunk, state in zip(chunks, states, strict=True):
            if state == b"failed":
                log.error(_GAVE_UP, extra={"job": chunk.id})
                self._fail(chunk, _GAVE_UP, outage=False)
            elif state == b"missing":
                self._move(chunk, backlog.sent, backlog.unsent)
            elif state in (b"new", b"live"):
                self._move(chunk, backlog.unsent, backlog.sent)
                self.requeued += state == b"new" and chunk.sent_before
            else:
                self.settle(chunk.id, state, reused=not chunk.sent_before)
            chunk.sent_before = True

    def _those_that_fit(self, backlog: _Backlog, chunks: list[Chunk]) -> list[Chunk]:
        """The others wait here for room. One that has nothing to wait for is refused."""
        room = make_room(self._connection)
        if room.spare < self._size(chunks[0], set()) and len(backlog.sent) < self._least_sent:
            self._drop_references(but_for=chunks)
            room = make_room(self._connection)
        fitting: list[Chunk] = []
        size, counted = 0, set[str]()
        for chunk in chunks:
            in_redis = len(backlog.sent) + len(fitting)
            more = size + self._size(chunk, counted)
            if more <= min(room) or (more <= room.free and in_redis < self._least_sent):
                fitting.append(chunk)
                size, counted = more, counted | chunk.references.keys()
            elif in_redis:
                break
            else:
                self._fail(chunk, _NO_ROOM, outage=True)
        return fitting

    def _size(self, chunk: Chunk, counted: set[str]) -> int:
        new = [one for d, one in chunk.references.items() if d not in self._stored and d not in counted]
        texts = [*(job.job for job in chunk.jobs), *(one.text for one in new)]
        return _CHUNK_OVERHEAD_BYTES + _COPIES * sum(map(len, texts))

    def _drop_references(self, but_for: list[Chunk]) -> None:
        """Those that no chunk in Redis needs, sooner than they would expire."""
        if not self._stored:
            return
        with self._lock:
            sent = [chunk for backlog in self._backlogs.values() for chunk in backlog.sent.values()]
        unneeded = set(self._stored).difference(*(chunk.references for chunk in sent + but_for))
        broker.drop_references(self._connection, unneeded)
        for digest in unneeded:
            self._stored.pop(digest, None)

    def _move(self, chunk: Chunk, source: dict[str, Chunk], target: dict[str, Chunk]) -> None:
        with self._lock:
            if source.pop(chunk.id, None):  # unless it was settled or withdrawn meanwhile
                target[chunk.id] = chunk

    def _fail(self, chunk: Chunk, trouble: str, *, outage: bool) -> None:
        if self._forget(chunk.id):
            self._deliver([JobResult(job.key, None, trouble, outage=outage) for job in chunk.jobs])

    def _forget(self, chunk_id: str) -> Chunk | None:
        """For every caller. Returns the chunk if any awaited it."""
        found = None
        with self._lock:
            for backlog in self._backlogs.values():
                if chunk := backlog.sent.pop(chunk_id, None) or backlog.unsent.pop(chunk_id, None):
                    found = chunk
                    if backlog.unsent and len(backlog.sent) < self._least_sent:
                        self._news.set()
        return found
