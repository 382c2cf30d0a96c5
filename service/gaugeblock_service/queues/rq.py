"""The queue on Redis. All of its I/O is on threads of its own, never on the event loop."""

import contextlib
import hashlib
import logging
import queue
import threading
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import redis
import rq
from rq.utils import as_text

from gaugeblock_service.queues.base import CHUNK_JOBS, Health, JobResult, Queue, QueuedJob
from gaugeblock_service.settings import Settings
from gaugeblock_workers import broker
from gaugeblock_workers.jobs import LANES, Lane
from gaugeblock_workers.slot import SlotStatus

log = logging.getLogger(__name__)

_CHUNK_BYTES = 1 << 18
_CHUNKS_PER_CALL = 200
_HEALTH_SECONDS, _RECONCILE_SECONDS = 0.5, 3.0
_RETRIES = 3
_GIVEN_UP_SECONDS, _QUEUED_SECONDS = 30, 6 * 3600
_GAVE_UP = f"the job was given up after it failed or lost its worker {_RETRIES + 1} times"

# For each job and verdict key: the verdicts, or whether the job failed, is live, or is now ours to enqueue.
# A claim expires, in case this front door dies before it has enqueued.
_CLAIM = """
local states = {}
for i = 1, #KEYS, 2 do
    local state = redis.call('GET', KEYS[i + 1])
    if not state then
        local job = redis.call('HMGET', KEYS[i], 'status', 'origin', 'claim')
        if job[1] == 'failed' then
            state = 'failed'
        elseif job[2] or job[3] then
            state = 'live'
        else
            redis.call('DEL', KEYS[i])
            redis.call('HSET', KEYS[i], 'claim', 1)
            redis.call('EXPIRE', KEYS[i], 5)
            state = 'ours'
        end
    end
    states[#states + 1] = state
end
return states
"""


class _Chunk(NamedTuple):
    id: str
    jobs: list[QueuedJob]


class RqQueue(Queue):
    name = "rq"

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        assert settings.redis_url
        self.connection = self._connection = broker.connect(settings.redis_url.get_secret_value())
        self._claim = self._connection.register_script(_CLAIM)
        self._queues = {lane: broker.queue_for(lane, self._connection) for lane in LANES}
        # A text is cheaper to score again than to store.
        self._keeping: dict[Lane, broker.Keeping] = (
            {"program": {"seconds": settings.cache_ttl, "most": settings.cache_size}}
            if settings.cache
            else {}
        )
        self._incoming = {lane: queue.SimpleQueue[list[QueuedJob]]() for lane in LANES}
        self._awaited: dict[Lane, dict[str, _Chunk]] = {lane: {} for lane in LANES}
        self._reconcile_at = dict.fromkeys(LANES, 0.0)
        self._requeued = 0
        self._health = Health(outage="Redis has not answered yet")
        self._subscribed = threading.Event()
        self._closing = threading.Event()

    def start(self) -> None:
        """Starts even while Redis is down, and is ready once it is back."""
        self._repeat(self._listen)
        self._subscribed.wait(1)
        self._check_health()
        self._repeat(self._watch)
        for lane in LANES:
            self._repeat(self._feed, lane)

    def close(self) -> None:
        self._closing.set()

    def submit(self, lane: Lane, jobs: list[QueuedJob]) -> None:
        self._incoming[lane].put(jobs)

    def health(self) -> Health:
        return self._health

    def _repeat(self, step: Callable[..., None], *arguments: object) -> None:
        def loop() -> None:
            while not self._closing.is_set():
                try:
                    step(*arguments)
                except Exception as error:
                    # The health check reports an outage, and reconciling makes up for what it lost.
                    if not isinstance(error, redis.RedisError):
                        log.exception("a queue thread failed")
                    self._closing.wait(_HEALTH_SECONDS)

        threading.Thread(target=loop, daemon=True).start()

    def _watch(self) -> None:
        self._closing.wait(_HEALTH_SECONDS)
        self._check_health()

    def _check_health(self) -> None:
        try:
            slots = map(SlotStatus.model_validate_json, broker.read_slots(self._connection)[0])
            counted = self._connection.hgetall(broker.EVENTS_KEY)
            events = {as_text(name): int(count) for name, count in counted.items()}
            depth = {lane: rq_queue.count for lane, rq_queue in self._queues.items()}
        except redis.RedisError as error:
            if self._health.outage != (outage := f"Redis is not answering ({type(error).__name__})"):
                log.warning("cannot reach Redis; trying on", extra={"trouble": str(error)})
            self._health = Health(outage=outage)
            return
        if self._health.outage:
            log.info("Redis is answering")
        events["requeues"] = self._requeued
        self._health = Health([slot for slot in slots if slot.ready], depth, events)

    def _listen(self) -> None:
        lanes = {broker.verdict_channel(lane).encode(): lane for lane in LANES}
        with self._connection.pubsub() as subscription:
            subscription.subscribe(*lanes)
            heard = time.monotonic()
            # A connection can die without a word, so a silent one is replaced.
            while not self._closing.is_set() and time.monotonic() - heard < broker.LEASE_SECONDS:
                if not (message := subscription.get_message(timeout=1)):
                    subscription.ping()
                    continue
                heard = time.monotonic()
                if message["type"] == "subscribe":
                    self._subscribed.set()
                    self._reconcile_at[lanes[message["channel"]]] = 0
                elif message["type"] == "message":
                    self.advanced_at[lane := lanes[message["channel"]]] = heard
                    chunk_id, _, verdicts = message["data"].partition(b"\n")
                    self._settle(lane, chunk_id.decode(), verdicts)

    def _feed(self, lane: Lane) -> None:
        incoming, jobs = self._incoming[lane], []
        with contextlib.suppress(queue.Empty):
            jobs += incoming.get(timeout=_HEALTH_SECONDS)
            for _ in range(incoming.qsize()):
                jobs += incoming.get_nowait()
        chunks = list(self._pack(lane, jobs))
        self._awaited[lane].update((chunk.id, chunk) for chunk in chunks)
        self._place(lane, chunks, first_time=True)
        # Pub/sub loses messages and Redis may lose jobs, so all that is awaited is looked up now and then.
        if time.monotonic() >= self._reconcile_at[lane]:
            self._reconcile_at[lane] = time.monotonic() + _RECONCILE_SECONDS
            self._place(lane, list(self._awaited[lane].copy().values()), first_time=False)

    def _pack(self, lane: Lane, jobs: list[QueuedJob]) -> Iterator[_Chunk]:
        members: list[QueuedJob] = []
        size = 0
        for count, queued in enumerate(jobs, 1):
            members.append(queued)
            size += len(queued.job)
            if len(members) == CHUNK_JOBS[lane] or size >= _CHUNK_BYTES or count == len(jobs):
                # Named by its content, so that equal work from any front door is one job.
                content = repr((lane in self._keeping, [member.key for member in members]))
                yield _Chunk(hashlib.sha256(content.encode()).hexdigest()[:40], members)
                members, size = [], 0

    def _place(self, lane: Lane, chunks: list[_Chunk], *, first_time: bool) -> None:
        for start in range(0, len(chunks), _CHUNKS_PER_CALL):
            some = [c for c in chunks[start : start + _CHUNKS_PER_CALL] if c.id in self._awaited[lane]]
            # Before the claim, which is short, and so that no worker finds a job without its reference.
            needed = (one for chunk in some for queued in chunk.jobs for one in queued.references)
            broker.keep_references(self._connection, {one.digest: one for one in needed})
            keys = [key for c in some for key in (rq.job.Job.key_for(c.id), broker.verdict_key(c.id))]
            ours = []
            for chunk, state in zip(some, self._claim(keys), strict=True):
                if state == b"ours":
                    ours.append(self._job_data(lane, chunk))
                elif state == b"failed":
                    self._settle(lane, chunk.id, None)
                elif state != b"live":
                    self._settle(lane, chunk.id, state, reused=first_time)
            if ours:
                self._queues[lane].enqueue_many(ours)
                self._requeued += 0 if first_time else len(ours)

    def _job_data(self, lane: Lane, chunk: _Chunk) -> rq.queue.EnqueueData:
        return rq.Queue.prepare_data(
            "gaugeblock.score",
            kwargs={
                "jobs": [queued.job for queued in chunk.jobs],
                "keeping": self._keeping.get(lane),
                "caller": chunk.jobs[0].caller,
            },
            job_id=chunk.id,
            description=f"{len(chunk.jobs)} {lane}",
            timeout=-1,
            result_ttl=0,
            ttl=_QUEUED_SECONDS,
            failure_ttl=_GIVEN_UP_SECONDS,
            retry=rq.Retry(_RETRIES, enqueue_at_front=True),
        )

    def _settle(self, lane: Lane, chunk_id: str, verdicts: bytes | None, *, reused: bool = False) -> None:
        if not (chunk := self._awaited[lane].pop(chunk_id, None)):
            return
        keys = [queued.key for queued in chunk.jobs]
        if verdicts is None:
            log.error(_GAVE_UP, extra={"job": chunk_id})
            self.on_results([JobResult(key, None, _GAVE_UP) for key in keys])
        else:
            lines = verdicts.decode().split("\n")
            self.on_results(
                [JobResult(key, line, reused=reused) for key, line in zip(keys, lines, strict=True)]
            )
