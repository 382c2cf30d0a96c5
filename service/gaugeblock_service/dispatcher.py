"""The one way in: validates, joins equal submissions, caches, admits and keeps deadlines."""

import asyncio
import contextlib
import dataclasses
import logging
import math
import time
import weakref
from collections import Counter, defaultdict, deque
from collections.abc import AsyncGenerator, Callable, Collection, Mapping, Sequence
from typing import TypeAlias

from cachetools import TTLCache
from pydantic import ValidationError

from gaugeblock import Result, Unavailable
from gaugeblock.limits import MIB
from gaugeblock.replies import reply_text
from gaugeblock_service.intake import Intake, Item, PendingItem, held_bytes
from gaugeblock_service.metrics import Metrics
from gaugeblock_service.queues.base import STOPPING, Health, JobResult, Queue, QueuedJob
from gaugeblock_service.settings import Settings
from gaugeblock_workers.jobs import LANES, Lane
from gaugeblock_workers.slot import SCORING_FAILED

log = logging.getLogger(__name__)

_MOST_HELD_BYTES = 512 * MIB
_MOST_DRAWN_BYTES = 64 * MIB
_HEALTH_CHECK_SECONDS = 0.5
_REPLY_FIELDS = ("completion", "code", "sender")


Watcher: TypeAlias = Callable[[str, str, Result], None]
"""Takes the caller, the text of the reply (empty if the item is invalid), and the result."""


class QueueFull(Unavailable):
    pass


@dataclasses.dataclass(eq=False)
class Batch:
    """One request's submissions, from when they are accepted until each has a result."""

    size: int
    caller: str
    since: float = dataclasses.field(default_factory=time.monotonic)
    ready: deque[tuple[int, Result]] = dataclasses.field(default_factory=deque)
    waiting: dict[Lane, dict[str, list[Item]]] = dataclasses.field(default_factory=lambda: defaultdict(dict))
    news: asyncio.Event = dataclasses.field(default_factory=asyncio.Event)
    max_wait: float = math.inf
    release: Callable[[], object] = lambda: None
    """Stops counting its memory."""
    faulted: set[int] = dataclasses.field(default_factory=set)
    """The items that are `unavailable` since our fault repeated on healthy workers. A retry mends others."""
    replies: dict[int, str] = dataclasses.field(default_factory=dict)
    """Held only for watchers."""


@dataclasses.dataclass(slots=True)
class _SharedJob:
    """A job in the queue. It goes on when its requests give up, so that a retry can collect it."""

    lane: Lane
    size: int
    since: float
    batches: set[Batch]
    drawing: bool


class Dispatcher:
    """Belongs to the event loop that it is first used on."""

    def __init__(self, queue: Queue, settings: Settings) -> None:
        self.queue = queue
        self.settings = settings
        self.metrics = Metrics(self.health)
        self.watchers: list[Watcher] = []
        """Called on the event loop with each result that is handed out, so they must be quick."""
        self._jobs: dict[str, _SharedJob] = {}
        self._depth, self._bytes = Counter[Lane](), Counter[Lane]()
        # With reuse off, these hold only verdicts that nobody has collected yet. One for each lane, or a
        # flood of cheap texts would push out the dear verdicts of programs.
        self._verdicts: dict[Lane, TTLCache[str, str]] = {
            lane: TTLCache(settings.cache_size, settings.cache_ttl) for lane in LANES
        }
        # Bounded by size, and apart, since a drawing is many times as large as a verdict.
        self._drawn: TTLCache[str, str] = TTLCache(_MOST_DRAWN_BYTES, settings.cache_ttl, getsizeof=len)
        self._loop: asyncio.AbstractEventLoop
        queue.on_results = self._on_results

    def health(self) -> Health:
        health = self.queue.health()
        depth = {lane: max(self._depth[lane], health.depth.get(lane, 0)) for lane in LANES}
        return dataclasses.replace(health, depth=depth)

    async def admit(
        self,
        submissions: Sequence[object],
        caller: str = "",
        references: Mapping[str, object] | None = None,
        max_wait: float = math.inf,
    ) -> Batch:
        """Raises QueueFull, having queued nothing. `max_wait` can only shorten the setting of that name."""
        self._loop = asyncio.get_running_loop()
        entries, replies, held = await asyncio.to_thread(self._read, submissions, references)

        pending = [entry for entry in entries if isinstance(entry, PendingItem)]
        known = {
            each.job.key: verdict
            for each in pending
            if (verdict := self._cache(each.lane, each.drawing).get(each.job.key))
        }
        new: dict[Lane, dict[str, QueuedJob]] = {
            each.lane: {} for each in pending if each.job.key not in known
        }
        for each in pending:
            if each.job.key not in known and each.job.key not in self._jobs:
                new[each.lane][each.job.key] = each.job._replace(caller=caller)
        sizes = {lane: _sizes(jobs.values()) for lane, jobs in new.items()}
        for lane in new:
            self._check_room(lane, len(new[lane]), held + sum(sizes[lane].values()))

        batch = Batch(len(entries), caller, max_wait=min(max_wait, self.settings.max_wait), replies=replies)
        self._bytes.update(charge := dict.fromkeys(new, held))
        # Also when it is dropped, since a caller may leave before its results are ever asked for.
        batch.release = weakref.finalize(batch, self._bytes.subtract, charge)
        for index, entry in enumerate(entries):
            if isinstance(entry, Result):
                batch.ready.append((index, entry))
            elif verdict := known.get(entry.job.key):
                batch.ready.append((index, self._reuse(entry, verdict)))
            else:
                self._await(batch, entry, sizes[entry.lane])
        for lane, jobs in new.items():
            if jobs:
                self.queue.submit(lane, list(jobs.values()))
        return batch

    async def stream(self, batch: Batch, *, patient: bool) -> AsyncGenerator[list[tuple[int, Result]]]:
        """Indexed results as they come. If `patient`, max_wait runs only while the queue stalls."""
        try:
            while batch.ready or any(batch.waiting.values()):
                if batch.ready:
                    results = [batch.ready.popleft() for _ in range(min(len(batch.ready), 256))]
                    for index, result in results:
                        self._announce(batch.caller, batch.replies.pop(index, ""), result)
                    yield results
                elif (patience := self._give_up_where_due(batch, patient)) > 0:
                    batch.news.clear()
                    with contextlib.suppress(TimeoutError):
                        async with asyncio.timeout(patience):
                            await batch.news.wait()
        finally:
            for lane in LANES:
                self._give_up(batch, lane, "the caller left")
            batch.release()

    async def collect(self, batch: Batch, *, patient: bool = False) -> list[Result]:
        """Results in input order."""
        results: dict[int, Result] = {}
        async with contextlib.aclosing(self.stream(batch, patient=patient)) as stream:
            async for some in stream:
                results.update(some)
        return [results[index] for index in range(batch.size)]

    def withdraw(self, batch: Batch) -> None:
        """Its unfinished items become `unavailable`, and work that nobody else awaits leaves the queue."""
        for lane in LANES:
            self._give_up(batch, lane, "the work was withdrawn")
        batch.news.set()

    def _announce(self, caller: str, reply: str, result: Result) -> None:
        self.metrics.count(result, caller)
        for watcher in self.watchers:
            try:
                watcher(caller, reply, result)
            except Exception:
                log.exception("a watcher failed")

    def _read(
        self, submissions: Sequence[object], references: Mapping[str, object] | None
    ) -> tuple[list[PendingItem | Result], dict[int, str], int]:
        intake = Intake(self.settings.limits, self.queue.health(), references)
        entries = [intake.read(index, raw) for index, raw in enumerate(submissions)]
        replies = {
            index: _reply_in(raw)
            for index, (raw, entry) in enumerate(zip(submissions, entries, strict=True))
            if self.watchers and not (isinstance(entry, Result) and entry.status == "invalid")
        }
        return entries, replies, sum(map(held_bytes, entries)) + sum(map(len, replies.values()))

    def _check_room(self, lane: Lane, jobs: int, size: int) -> None:
        """An empty queue takes any batch, or one larger than the limits could never be scored."""
        if not (depth := self.health().depth[lane]):
            return
        if jobs and depth + jobs > self.settings.max_queued:
            raise QueueFull(f"the {lane} queue is full, with {depth} jobs in it (max_queued sets the limit)")
        # A retry that only joins is let in while nobody else waits, so that it can collect its own work.
        if self._bytes[lane] + size > _MOST_HELD_BYTES and (
            jobs or any(job.batches for job in self._jobs.values() if job.lane == lane)
        ):
            raise QueueFull(f"the {lane} queue is full: its work holds {self._bytes[lane] // MIB} MiB")

    def _cache(self, lane: Lane, drawing: bool) -> TTLCache[str, str]:
        return self._drawn if drawing else self._verdicts[lane]

    def _reuse(self, pending: PendingItem, verdict: str) -> Result:
        result = Result.model_validate_json(verdict)
        if self.settings.cache:
            result.timing.run_ms = 0.0
        else:
            self._cache(pending.lane, pending.drawing).pop(pending.job.key, None)
        return pending.item.scored(result, cached=self.settings.cache)

    def _await(self, batch: Batch, pending: PendingItem, sizes: Mapping[str, int]) -> None:
        key, lane = pending.job.key, pending.lane
        if key in self._jobs:
            self.metrics.joins.inc()
        else:
            self._jobs[key] = _SharedJob(lane, sizes[key], batch.since, set(), pending.drawing)
            self._depth[lane] += 1
            self._bytes[lane] += sizes[key]
        self._jobs[key].batches.add(batch)
        batch.waiting[lane].setdefault(key, []).append(pending.item)

    def _give_up_where_due(self, batch: Batch, patient: bool) -> float:
        """Returns the seconds until it should be asked again."""
        patience, health = _HEALTH_CHECK_SECONDS, self.queue.health()
        setting = " (max_wait)" * (batch.max_wait == self.settings.max_wait)
        late = f"not scored within {batch.max_wait:g} s{setting}; the job goes on, and a retry collects it"
        for lane in [lane for lane, waiting in batch.waiting.items() if waiting]:
            since = max(batch.since, self.queue.advanced_at[lane] if patient else 0)
            left = since + batch.max_wait - time.monotonic()
            if trouble := health.trouble(lane) or (left <= 0 and late):
                self._give_up(batch, lane, trouble)
                left = 0
            patience = min(patience, left)
        return patience

    def _give_up(self, batch: Batch, lane: Lane, why: str) -> None:
        for key, items in batch.waiting.pop(lane, {}).items():
            self._jobs[key].batches.discard(batch)
            batch.ready.extend((item.index, item.unavailable(why)) for item in items)

    def _on_results(self, results: list[JobResult]) -> None:
        if results:
            with contextlib.suppress(RuntimeError):  # the loop has closed, so nobody is waiting
                self._loop.call_soon_threadsafe(self._finish, results)

    def _finish(self, results: list[JobResult]) -> None:
        for finished in results:
            job, result = self._jobs.pop(finished.key), _parsed(finished)
            self._depth[job.lane] -= 1
            self._bytes[job.lane] -= job.size
            if result and finished.reused:
                result.timing.run_ms = 0.0
            elif result:
                elapsed_ms = (time.monotonic() - job.since) * 1000
                result.timing.queued_ms = round(max(0.0, elapsed_ms - result.timing.run_ms), 3)
                self.metrics.time(result)
            worth_keeping = result and result.status != "unavailable"
            if finished.verdict and worth_keeping and (self.settings.cache or not job.batches):
                self._cache(job.lane, job.drawing)[finished.key] = finished.verdict
            trouble = finished.trouble or SCORING_FAILED
            for batch in job.batches:
                for item in batch.waiting[job.lane].pop(finished.key):
                    own = item.scored(result, cached=finished.reused) if result else item.unavailable(trouble)
                    batch.ready.append((item.index, own))
                    if own.status == "unavailable" and finished.trouble != STOPPING:
                        batch.faulted.add(item.index)
                batch.news.set()


def _reply_in(raw: object) -> str:
    fields = raw if isinstance(raw, Mapping) else {}
    return reply_text(next((fields[name] for name in _REPLY_FIELDS if fields.get(name)), None))


def _parsed(finished: JobResult) -> Result | None:
    try:
        return Result.model_validate_json(finished.verdict) if finished.verdict else None
    except ValidationError:
        log.error("a verdict cannot be read", extra={"job": finished.key})
        return None


def _sizes(jobs: Collection[QueuedJob]) -> dict[str, int]:
    """The bytes that each job holds on to. A reference counts for the last of the jobs that share it."""
    sizes = {job.key: len(job.job) for job in jobs}
    last = {id(reference): (job.key, reference) for job in jobs for reference in job.references}
    for key, reference in last.values():
        sizes[key] += len(reference.text)
    return sizes
