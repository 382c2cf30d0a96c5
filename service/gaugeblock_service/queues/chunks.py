"""Our jobs as RQ's: one program, or many texts, to a chunk."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

import rq

from gaugeblock import Reference
from gaugeblock_service.queues.base import CHUNK_JOBS, QueuedJob
from gaugeblock_workers import broker
from gaugeblock_workers.jobs import Lane

TRIES = 4
_CHUNK_BYTES = 1 << 18


@dataclass(slots=True)
class Chunk:
    id: str
    jobs: list[QueuedJob]
    wanted: set[str]
    """The keys of the jobs that have not been withdrawn."""
    sent_before: bool = False

    @property
    def references(self) -> dict[str, Reference]:
        return {one.digest: one for queued in self.jobs for one in queued.references}

    def as_rq_job(self, queue: rq.Queue, keeping: broker.Keeping | None) -> rq.job.Job:
        return queue.create_job(
            "gaugeblock.score",
            kwargs={"jobs": [queued.job for queued in self.jobs], "keeping": keeping},
            job_id=self.id,
            description=f"a chunk of {len(self.jobs)}",
            timeout=-1,
            result_ttl=0,
            ttl=broker.QUEUED_SECONDS,
            failure_ttl=broker.GIVEN_UP_SECONDS,
            retry=rq.Retry(TRIES - 1, enqueue_at_front=True),
        )


def pack(lane: Lane, jobs: list[QueuedJob], *, cached: bool) -> Iterator[Chunk]:
    members: list[QueuedJob] = []
    size = 0
    for count, queued in enumerate(jobs, 1):
        members.append(queued)
        size += len(queued.job)
        if len(members) == CHUNK_JOBS[lane] or size >= _CHUNK_BYTES or count == len(jobs):
            # Named by its content, so that equal work from any front door is one job.
            keys = [member.key for member in members]
            yield Chunk(hashlib.sha256(repr((cached, keys)).encode()).hexdigest()[:40], members, set(keys))
            members, size = [], 0
