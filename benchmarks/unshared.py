"""The service with no sharing: one queue, first come first served, and no account of anyone's time.

Run it as `gaugeblock serve` is run, or with a lane as one worker process.
"""

import queue
import sys

import rq
from rq.exceptions import DequeueTimeout

from gaugeblock_service.__main__ import main
from gaugeblock_service.queues import embedded, sender
from gaugeblock_service.queues.memory_lines import Taken
from gaugeblock_workers import broker, rq_worker
from gaugeblock_workers.jobs import LANES
from gaugeblock_workers.lines import Lines


class PlainRq(Lines):
    """RQ's own enqueue and dequeue."""

    def place(self, door, caller, weight, jobs):
        with self._connection.pipeline() as pipeline:
            for job in filter(None, jobs.values()):
                job.meta["caller"] = caller
                self.queue.enqueue_job(job, pipeline)
            pipeline.execute()
        return [b"live"] * len(jobs)

    def take(self, worker, last, timeout):
        try:
            job, _ = rq.Queue.dequeue_any(
                [self.queue], timeout, self._connection, broker.ChunkJob, self.queue.serializer
            )
        except DequeueTimeout:
            return None
        job.caller = job.meta["caller"]
        return job

    def charge(self, worker, caller):
        pass

    def finish(self, worker, job, verdicts, keeping):
        with self._connection.pipeline() as pipeline:
            pipeline.delete(job.key).publish(self._channel, f"{job.id}\n{verdicts}").execute()


class PlainMemory:
    def __init__(self, weights, chunk_jobs):
        self._jobs = queue.SimpleQueue()

    def add(self, jobs):
        for job in jobs:
            self._jobs.put(job)

    def take(self, last, timeout):
        try:
            job = self._jobs.get(timeout=timeout)
        except queue.Empty:
            return None
        return Taken(job.caller, [job], 0)

    def finish(self, taken):
        pass

    def usage(self):
        return {}

    def close(self):
        pass


if __name__ == "__main__":
    sender.Lines = rq_worker.Lines = PlainRq
    embedded.MemoryLines = PlainMemory
    (rq_worker.main if sys.argv[1] in LANES else main)()
