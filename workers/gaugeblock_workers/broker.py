"""What front doors and workers keep in Redis, beside RQ's own keys.

An RQ job is a chunk of our jobs: one program, or many texts. Its verdicts are lines of JSON.
Every name holds the service's version, so that during an upgrade each side talks only to its like.
"""

import json
from collections.abc import Callable, Collection
from typing import Any, TypedDict

import redis
import rq
from redis.client import Pipeline
from rq.executions import Execution
from rq.registry import StartedJobRegistry
from rq.serializers import JSONSerializer

from gaugeblock import __version__
from gaugeblock.references import Reference
from gaugeblock_workers.jobs import Lane

PULSE_SECONDS = 1.0
LEASE_SECONDS = 6
# Short, since references are large. A front door renews those that its jobs still need.
REFERENCE_SECONDS = 60
GIVEN_UP_SECONDS = 30  # for this long, a job that has had all its tries is not tried again
QUEUED_SECONDS = 6 * 3600  # so that nothing is left behind by a version whose workers have all gone

PREFIX = f"gaugeblock-{__version__}"
SLOTS_KEY = f"{PREFIX}:slots"  # a hash: slot name to the time of its last pulse, a space, and its status
EVENTS_KEY = f"{PREFIX}:events"  # a hash of counters
REUSE_OFF_KEY = f"{PREFIX}:reuse-off"  # set by a slot that saw reuse disagree, and heeded by all
DOORS_KEY = f"{PREFIX}:doors"  # front doors, by the time until which their queued work is kept
SWEEP_KEY = f"{PREFIX}:sweep"
VERDICT_INDEX_KEY = f"{PREFIX}:verdicts"  # stored verdicts, oldest first, so that their number is bounded

_LEASE = "return redis.call('ZADD', KEYS[1], ARGV[3], redis.call('TIME')[1] + ARGV[2], ARGV[1])"


class ReferenceGone(Exception):
    """No front door has renewed it."""


class Keeping(TypedDict):
    seconds: int
    most: int


class _Leases(StartedJobRegistry):
    """On Redis's clock. RQ's are on each worker's, so one that ran ahead would find the others' lapsed."""

    def add_execution(self, execution: Execution, pipeline: Pipeline, ttl: int = 0, xx: bool = False) -> int:
        pipeline.eval(_LEASE, 1, self.key, execution.composite_key, ttl, "XX" if xx else "CH")
        return 0


class ChunkJob(rq.job.Job):
    """Runs the worker's own scorer, never a function that is named in Redis."""

    score: Callable[..., None]
    caller: str
    """In whose turn it was taken."""

    @property
    def started_job_registry(self) -> StartedJobRegistry:
        return _Leases(self.origin, self.connection, job_class=ChunkJob, serializer=self.serializer)

    def _execute(self) -> Any:
        return self.score(self, **self.kwargs)


def connect(url: str, timeout: float = 4.0) -> redis.Redis:
    return redis.Redis.from_url(url, socket_timeout=timeout, socket_connect_timeout=timeout)


def database(connection: redis.Redis) -> int:
    return int(connection.get_connection_kwargs().get("db") or 0)


def queue_for(lane: Lane, connection: redis.Redis) -> rq.Queue:
    return rq.Queue(f"{PREFIX}-{lane}", connection, job_class=ChunkJob, serializer=JSONSerializer)


def verdict_key(chunk_id: str) -> str:
    return f"{PREFIX}:verdict:{chunk_id}"


def _reference_key(digest: str) -> str:
    return f"{PREFIX}:reference:{digest}"


def keep_references(connection: redis.Redis, references: dict[str, Reference]) -> None:
    """Renew these, by their digests, and send those that Redis does not have."""
    with connection.pipeline(transaction=False) as pipeline:
        for digest in references:
            pipeline.expire(_reference_key(digest), REFERENCE_SECONDS)
        renewed = pipeline.execute()
    for (digest, reference), known in zip(references.items(), renewed, strict=True):
        if not known:
            stored = json.dumps({reference.form: reference.text})
            connection.set(_reference_key(digest), stored, ex=REFERENCE_SECONDS)


def drop_references(connection: redis.Redis, digests: Collection[str]) -> None:
    if digests:
        connection.delete(*map(_reference_key, digests))


def fetch_reference(connection: redis.Redis, digest: str) -> Reference:
    if (stored := connection.get(_reference_key(digest))) is None:
        raise ReferenceGone
    return Reference(**json.loads(stored))


def verdict_channel(lane: Lane, database: int = 0) -> str:
    """Carries a chunk's id, a newline, and its verdicts. Unlike keys, channels span Redis's databases."""
    return f"{PREFIX}:done:{database}:{lane}"


def try_publishing(connection: redis.Redis, lane: Lane) -> None:
    """Raises if verdicts could not be sent. Front doors ignore this message."""
    connection.publish(verdict_channel(lane, database(connection)), "")


def read_slots(connection: redis.Redis) -> tuple[list[bytes], list[bytes]]:
    """The statuses of live slots, and the names of dead ones. Only Redis's clock is trusted."""
    with connection.pipeline(transaction=False) as pipeline:
        pipeline.time()
        pipeline.hgetall(SLOTS_KEY)
        (now, _), entries = pipeline.execute()
    live, dead = [], []
    for name, entry in entries.items():
        pulsed, _, status = entry.partition(b" ")
        if now - int(pulsed) <= LEASE_SECONDS:
            live.append(status)
        else:
            dead.append(name)
    return live, dead
