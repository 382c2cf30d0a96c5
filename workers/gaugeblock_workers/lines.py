"""One lane on Redis: a line of RQ jobs for each caller, and the slot time that each has used.

Front doors put jobs in the lines, and a worker that comes free takes one from the caller whose turn it is.
From then on the job is RQ's. `lines.lua` lists the keys.
"""

import itertools
import time
from collections.abc import Mapping, Sequence
from importlib import resources
from typing import Any, NamedTuple

import redis
import rq
from rq.suspension import WORKERS_SUSPENDED

from gaugeblock_workers import broker
from gaugeblock_workers.jobs import Lane
from gaugeblock_workers.shares import Standing, Turn, Usage, next_turn

_SCRIPT = resources.files(__package__).joinpath("lines.lua").read_text("utf-8")
_IDS_PER_CALL = 1000


class Survey(NamedTuple):
    usage: dict[str, Usage]
    retries: int
    """Jobs that wait for another try. They go before every line."""
    suspended: bool


class Lines:
    def __init__(self, lane: Lane, connection: redis.Redis) -> None:
        self.queue = broker.queue_for(lane, connection)
        self._connection = connection
        self._channel = broker.verdict_channel(lane, broker.database(connection))
        self._script = connection.register_script(_SCRIPT)
        self._prefix = f"{broker.PREFIX}:{lane}:"
        self._keys = [
            *(self._prefix, broker.DOORS_KEY, broker.VERDICT_INDEX_KEY, broker.verdict_key("")),
            *(rq.job.Job.redis_job_namespace_prefix, self.queue.key, self.queue.intermediate_queue_key),
            WORKERS_SUSPENDED,
        ]

    def place(
        self, door: str, caller: str, weight: float, jobs: Mapping[str, rq.job.Job | None]
    ) -> list[bytes]:
        """For each id: its verdicts, or `new`, `live` or `failed`. Without its job, it may be `missing`."""
        listed: list[object] = []
        for job_id, job in jobs.items():
            fields = [field for field in job.to_dict().items() if field[1] != ""] if job else []
            listed += [job_id, 2 * len(fields), *itertools.chain(*fields)]
        return list(self._run("place", door, caller, weight, broker.QUEUED_SECONDS, *listed))

    def withdraw(self, door: str, caller: str, job_ids: Sequence[str]) -> None:
        """A job stays if it has been taken, or if another caller or front door awaits it."""
        for start in range(0, len(job_ids), _IDS_PER_CALL):
            self._run("withdraw", door, caller, *job_ids[start : start + _IDS_PER_CALL])

    def survey(self, door: str, seconds: float) -> Survey:
        """Unless it asks again within `seconds`, the front door counts as gone, and its work is dropped."""
        rows, retries, suspended = self._run("survey", door, seconds, broker.LEASE_SECONDS)
        usage = {name.decode(): Usage(queued, float(used), running) for name, queued, used, running in rows}
        return Survey(usage, retries, bool(suspended))

    def take(self, worker: str, last: str | None, timeout: float) -> broker.ChunkJob | None:
        """`last` is the caller for whom the worker has a warm process."""
        while True:
            state = self._run("standings", broker.LEASE_SECONDS)
            if state == b"suspended":
                time.sleep(timeout)
                return None
            if state == b"idle":
                if not self._connection.blpop([f"{self._prefix}bell"], timeout):
                    return None
            elif job := self._take(worker, _turn(last, *state)):
                return job

    def charge(self, worker: str, caller: str) -> None:
        """For the time so far, so that a long job counts before it ends."""
        self._run("charge", worker, caller, broker.LEASE_SECONDS)

    def release(self, worker: str, caller: str) -> None:
        self._run("release", worker, caller, broker.LEASE_SECONDS)

    def finish(
        self, worker: str, job: broker.ChunkJob, verdicts: str, keeping: broker.Keeping | None
    ) -> None:
        """Releases the worker, deletes the job, and publishes any verdicts."""
        kept = (keeping["seconds"], keeping["most"]) if keeping else ()
        self._run("finish", worker, job.caller, broker.LEASE_SECONDS, job.id, self._channel, verdicts, *kept)

    def _take(self, worker: str, turn: Turn) -> broker.ChunkJob | None:
        raised = itertools.chain(*turn.raised.items())
        if not (taken := self._run("take", worker, turn.caller, broker.LEASE_SECONDS, turn.clock, *raised)):
            return None
        job_id, caller, fields = taken
        job = broker.ChunkJob(job_id.decode(), self._connection, self.queue.serializer)
        job.restore(dict(zip(fields[::2], fields[1::2], strict=True)))
        job.caller = caller.decode()
        return job

    def _run(self, *arguments: Any) -> Any:
        return self._script(self._keys, arguments)


def _turn(last: str | None, clock: bytes, rows: list[Any]) -> Turn:
    waiting = {name.decode(): Standing(float(weight), float(used), busy) for name, weight, used, busy in rows}
    return next_turn(waiting, float(clock), last) if waiting else Turn("", float(clock), {})
